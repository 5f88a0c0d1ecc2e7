#include "analysis/instrument/proposer/workshop.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/support/hash.h"
#include "analysis/support/scanning.h"
#include "analysis/support/words.h"

namespace culprit::proposer {
namespace {

const WantedLine* if_wanted(const WantedLine* line) {
  return line != nullptr && line->breadth != WantedLine::Breadth::none ? line : nullptr;
}

}  // namespace

const WantedLine* Workshop::line_numbered(std::uint32_t line) const {
  const auto found = std::ranges::lower_bound(wanted_.lines, line, {}, &WantedLine::line);
  return found != wanted_.lines.end() && found->line == line ? &*found : nullptr;
}

const WantedLine* Workshop::line_for(const Slot& slot, std::uint32_t offset) const {
  const std::uint32_t own = file.line_at(offset);
  for (std::uint32_t line = own; line >= slot.first_line; --line) {
    if (const WantedLine* found = line_numbered(line)) return if_wanted(found);
  }
  for (std::uint32_t line = own + 1; line <= slot.last_line; ++line) {
    if (const WantedLine* found = line_numbered(line)) return if_wanted(found);
  }
  return nullptr;
}

const WantedLine* Workshop::line_for(const Point& point) const {
  const WantedLine* next = line_numbered(point.next_line);
  return if_wanted(next != nullptr ? next : line_numbered(point.previous_line));
}

bool Workshop::wants_any(Span span) const {
  const std::uint32_t first = file.line_at(span.begin);
  const std::uint32_t last = file.line_at(span.end);
  return std::ranges::any_of(wanted_.lines, [&](const WantedLine& line) {
    return line.line >= first && line.line <= last && if_wanted(&line) != nullptr;
  });
}

void Workshop::propose(const WantedLine& line, Change change, std::vector<Variant> variants,
                       std::optional<Variant> unconditional) {
  for (Variant& variant : variants) {
    std::optional<std::string> text = file.on_one_line(variant.text);
    if (!text) return;
    variant.text = std::move(*text);
  }
  std::ranges::sort(change.edits);
  // Two ways may lead to the same code, spaced differently.
  std::string identity =
      variants.empty() ? encode(change.edits) + encode(line.line) : encode(variants.front().slot);
  for (const Variant& variant : variants) {
    identity +=
        std::to_string(variant.slot.offset) +
        (change.kind == ChangeKind::text ? variant.text : replace_all(variant.text, " ", ""));
  }
  if (!known_.insert(content_hash(identity, is_edit(change.kind) ? 1 : 0)).second) return;
  change.line = {wanted_.path, line.line};
  if (unconditional) unconditional->text = file.on_one_line(unconditional->text).value_or("");
  proposals_.push_back({std::move(change), std::move(variants), std::move(unconditional)});
}

Variant Workshop::variant_of(const Site& site, Span part, const std::string& text) const {
  const Span whole = site.span();
  return {site.slot,
          file.text({whole.begin, part.begin}) + text + file.text({part.end, whole.end})};
}

void Workshop::offer(const Site& site, Change change, Span part, Span shown,
                     const std::vector<Option>& options,
                     const std::optional<Variant>& unconditional) {
  if (!site.span().holds(part)) return;
  const WantedLine* line = line_for(site.slot, part.begin);
  if (line == nullptr) return;
  if (!shown.holds(part)) shown = part;
  const std::string old_text = file.text(part);
  const std::string before = quoted(file.text(shown));
  change.alternatives = options.size();
  for (const auto& [text, name] : options) {
    if (text != old_text) {
      change.to = name.empty() ? text : name;
      change.edits = {{part.begin, part.size(), text}};
      const std::string after =
          file.text({shown.begin, part.begin}) + text + file.text({part.end, shown.end});
      change.action = fmt::format("Changing {} to {}", before, quoted(after));
      propose(*line, change, {variant_of(site, part, text)}, unconditional);
    }
    ++change.rank;
  }
}

std::string Workshop::quoted(const std::string& code) const {
  constexpr std::size_t longest = 70;
  return cut_short(file.on_one_line(code).value_or("this"), longest);
}

}  // namespace culprit::proposer
