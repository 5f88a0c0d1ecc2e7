#include <fmt/format.h>

#include <map>
#include <set>

#include "analysis/evidence/kinds.h"
#include "analysis/program/subtree.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

using Words = std::set<std::string>;

void add_words(Words& words, std::string_view name) {
  constexpr std::size_t shortest = 3;
  for (std::string& word : words_of(name)) {
    if (word.size() > shortest && word.ends_with('s')) word.pop_back();
    if (word.size() >= shortest && word != "test") words.insert(std::move(word));
  }
}

}  // namespace

void add_names(const Inquiry& inquiry, SignalTable& table) {
  Words in_tests;
  for (const Course& course : inquiry.courses) add_words(in_tests, course.failure->name);
  std::map<std::string, std::set<LineId>> lines_with;
  std::set<LineId> lines;
  for (const VertexId id : inquiry.vertices) {
    const Vertex& vertex = inquiry.decoder.vertices[id];
    Words words;
    add_words(words, vertex.function->name);
    for (const Syntax& construct : subtree_of(*vertex.function, vertex.node())) {
      if (is_any(construct.kind, {"DeclRefExpr", "MemberExpr", "VarDecl"}))
        add_words(words, construct.terminal);
    }
    lines.insert(vertex.line);
    for (const std::string& word : words) {
      if (in_tests.contains(word)) lines_with[word].insert(vertex.line);
    }
  }
  // The fewer lines have a word, the more it says.
  for (const auto& [word, matching] : lines_with) {
    const double rarity = std::log(static_cast<double>(lines.size()) / matching.size());
    for (const LineId line : matching) {
      table.raise(line, Signal::named_by_test, rarity, [word] {
        return fmt::format("It shares the word \"{}\" with the name of a failing test.", word);
      });
    }
  }
}

}  // namespace culprit
