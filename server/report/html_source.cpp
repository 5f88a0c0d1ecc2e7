#include "server/report/html_source.h"

#include <algorithm>

#include "analysis/support/text.h"
#include "protocol/text.h"
#include "server/report/wording.h"

namespace culprit::report {
namespace {

constexpr std::uint32_t excerpt_margin = 3;
constexpr std::uint32_t listing_margin = 5;
constexpr std::uint32_t shortest_fold = 8;
/// Beyond these, an amalgamated or minified file would make the report too large to open.
constexpr std::uint32_t longest_fold = 400;
constexpr std::size_t longest_line = 1000;

std::uint32_t back_from(std::uint32_t line, std::uint32_t margin) {
  return line > margin ? line - margin : 1;
}

}  // namespace

Listings::Listings(const Diagnosis& diagnosis, const std::vector<const Suspect*>& shown,
                   const Sources& sources)
    : diagnosis_(diagnosis), shown_(shown.begin(), shown.end()) {
  for (const Suspect* suspect : shown) want(suspect->location.file, suspect->line(), sources);
  for (const Suspect* suspect : shown) {
    for (const ChainStep& step : way_to_failure(*suspect)) {
      want(step.location.file, step.location.range.begin.line, sources);
    }
  }
  for (const TestCase* test : shown_failures(diagnosis)) {
    if (test->failure) want(test->failure->file, test->failure->line, sources);
  }
  for (const Suspect& suspect : diagnosis.suspects) {
    const auto file = files_.find(suspect.location.file);
    if (file == files_.end()) continue;
    file->second.suspects[suspect.line()] = &suspect;
    want(file->first, suspect.line(), sources);
  }
}

void Listings::want(const std::string& name, std::uint32_t line, const Sources& sources) {
  const auto source = sources.find(name);
  if (source == sources.end()) return;
  const auto [entry, is_new] = files_.try_emplace(name);
  File& file = entry->second;
  if (is_new) {
    file = {.index = order_.size(), .lines = protocol::split_lines(source->second)};
    if (file.lines.back().empty()) file.lines.pop_back();
    order_.push_back(name);
  }
  if (line >= 1 && line <= file.lines.size()) file.wanted.insert(line);
}

std::string Listings::id_prefix(const std::string& file) const {
  const auto found = files_.find(file);
  return found == files_.end() ? "" : fmt::format("f{}-", found->second.index);
}

Html Listings::link(const std::string& file, std::uint32_t line) const {
  if (!files_.contains(file)) return html("<code>{}:{}</code>", file, line);
  return html(R"(<a href="#{0}{2}"><code>{1}:{2}</code></a>)", id_prefix(file), file, line);
}

/// With a subject the rows are an excerpt, whose ids and links would repeat the listing's.
Html Listings::rows(const File& file, std::uint32_t first, std::uint32_t last,
                    const Suspect* subject) const {
  Html all;
  for (std::uint32_t line = first; line <= std::min<std::size_t>(last, file.lines.size()); ++line) {
    const auto found = file.suspects.find(line);
    const Suspect* suspect = found == file.suspects.end() ? nullptr : found->second;
    std::string classes = "line";
    Html odds;
    if (suspect != nullptr) {
      const Heat heat = heat_of(diagnosis_, *suspect);
      const bool is_cold = heat == Heat::low && suspect->probability < 0.01;
      classes += fmt::format(" {}{}", is_cold ? "ran" : to_string(heat),
                             suspect == subject ? " subject" : "");
      odds = html("{}", percent(suspect->probability));
    }
    if (subject == nullptr && shown_.contains(suspect)) {
      odds = html(R"(<a href="#suspect-{0}" title="Suspect {0}">{1}</a>)",
                  rank_of(diagnosis_, *suspect), odds);
    }
    const Html id =
        subject == nullptr ? html(R"( id="{}{}")", id_prefix(order_[file.index]), line) : Html();
    all += html(
        R"(<div class="{}"{}><span class="odds">{}</span><span class="number">{}</span><code>{}</code></div>)"
        "\n",
        classes, id, odds, line, shortened(source_line(file.lines[line - 1]), longest_line));
  }
  return all;
}

Html Listings::excerpt(const Suspect& suspect) const {
  const auto file = files_.find(suspect.location.file);
  if (file == files_.end()) return html("<pre>{}</pre>", suspect.source);
  return html(R"(<div class="source">{}</div>)",
              rows(file->second, back_from(suspect.line(), excerpt_margin),
                   suspect.line() + excerpt_margin, &suspect));
}

Html Listings::listing(const File& file) const {
  Html all;
  std::uint32_t next = 1;
  const auto pass_over = [&](std::uint32_t end) {
    if (end < next + shortest_fold) return;
    all += end - next > longest_fold
               ? html(R"(<div class="gap">Lines {} to {} are left out</div>)", next, end - 1)
               : html(R"(<details><summary class="gap">Lines {} to {}</summary>{}</details>)", next,
                      end - 1, rows(file, next, end - 1, nullptr));
    next = end;
  };
  for (const std::uint32_t line : file.wanted) {
    pass_over(back_from(line, listing_margin));
    all += rows(file, next, line + listing_margin, nullptr);
    next = line + listing_margin + 1;
  }
  pass_over(file.lines.size() + 1);
  return all += rows(file, next, file.lines.size(), nullptr);
}

Html Listings::files() const {
  Html all;
  for (const std::string& name : order_) {
    all += html(R"(<h3><code>{}</code></h3><div class="source">{}</div>)", name,
                listing(files_.at(name)));
  }
  return all;
}

}  // namespace culprit::report
