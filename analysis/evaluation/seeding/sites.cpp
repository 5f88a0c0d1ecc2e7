#include "analysis/evaluation/seeding/sites.h"

#include <algorithm>

#include "analysis/evidence/spectrum.h"
#include "analysis/support/scanning.h"
#include "analysis/support/tokens.h"
#include "analysis/support/words.h"

namespace culprit::evaluation {
namespace {

/// Finds the text of ranges.
class Lines {
 public:
  explicit Lines(std::string_view source) : source_(source), starts_(line_starts(source)) {}

  /// Empty if the range is not in the text.
  std::string_view text_of(const Range& range) const {
    const std::size_t begin = offset(range.begin);
    const std::size_t end = offset(range.end);
    return begin < end && end <= source_.size() ? source_.substr(begin, end - begin) : "";
  }

 private:
  std::size_t offset(const Position& place) const {
    const bool known = place.line >= 1 && place.line <= starts_.size() && place.column >= 1;
    return known ? starts_[place.line - 1] + place.column - 1 : SIZE_MAX;
  }

  std::string_view source_;
  std::vector<std::size_t> starts_;
};

std::string_view text_before(const Site& site) { return {site.source.begin(), site.text.begin()}; }

}  // namespace

bool Site::is_condition() const {
  return node->predicate && node->predicate->kind != Predicate::Kind::selection;
}

std::span<const Syntax> Site::syntax() const {
  const std::vector<Syntax>& all = function->syntax;
  std::size_t end = node->syntax + 1;
  while (end < all.size() && all[end].parent >= node->syntax) ++end;
  return std::span(all).subspan(node->syntax, end - node->syntax);
}

std::string_view Site::token_before() const {
  const std::string_view before = text_before(*this);
  const std::vector<std::string_view> found = tokens_of(before.substr(before.rfind('\n') + 1));
  return found.empty() ? "" : found.back();
}

std::string_view Site::token_after() const {
  const std::string_view after(text.end(), source.end());
  const std::vector<std::string_view> found = tokens_of(after.substr(0, after.find('\n')));
  return found.empty() ? "" : found.front();
}

bool Site::is_whole_statement() const {
  return !node->predicate && token_after() == ";" && !trim(text_before(*this)).ends_with('(');
}

std::vector<Site> find_sites(const Knowledge& knowledge, const Texts& sources,
                             const std::set<std::string>& tests) {
  TraceDecoder decoder(knowledge.program, knowledge.catalog);
  Spectrum spectrum(decoder);
  for (const TestResult& result : knowledge.results) {
    if (!result.trace || !tests.contains(result.test.name)) continue;
    spectrum.add_test(unpack(*result.trace, knowledge.catalog.size()));
  }
  // Ids hold no path of the build, so their order is the same on every run.
  const std::map functions(knowledge.program.functions.begin(), knowledge.program.functions.end());
  std::map<Location, Site> by_place;
  for (const auto& [id, function] : functions) {
    if (function->role != Role::product) continue;
    VertexId vertex = decoder.first_vertex(*function);
    for (const Node& node : function->nodes) {
      const bool reached = spectrum.tests_with(Fact::vertex, vertex++) > 0;
      if (node.kind == Node::Kind::loop || node.syntax >= function->syntax.size()) continue;
      Site& site = by_place[{function->file_of(node), node.range}];
      if (site.node == nullptr || (node.predicate && !site.node->predicate)) {
        site.function = function.get();
        site.node = &node;
      }
      site.captures.insert(site.captures.end(), node.captures.begin(), node.captures.end());
      site.reached |= reached;
    }
  }

  std::vector<Site> sites;
  std::map<std::string, Lines> lines;
  for (auto& [place, site] : by_place) {
    const auto source = sources.find(place.file);
    if (source == sources.end()) continue;
    site.file = place.file;
    site.source = source->second;
    site.text = lines.try_emplace(place.file, site.source).first->second.text_of(place.range);
    site.tokens = tokens_of(site.text);
    if (!site.tokens.empty() && std::ranges::count(site.tokens, "#") == 0) {
      sites.push_back(std::move(site));
    }
  }
  return sites;
}

Texts edited(const Texts& sources, std::vector<FileEdit> edits) {
  std::ranges::sort(edits);
  std::map<std::string, std::vector<Edit>> by_file;
  for (const auto& [file, edit] : edits) by_file[file].push_back(edit);
  Texts texts;
  for (const auto& [file, own] : by_file) texts[file] = with_edits(sources.at(file), own);
  return texts;
}

}  // namespace culprit::evaluation
