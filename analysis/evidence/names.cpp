// Words that the code shares with a failing test: with its name, its report and its failed check.
#include <fmt/format.h>

#include <cctype>
#include <map>
#include <set>

#include "analysis/evidence/kinds.h"
#include "analysis/program/subtree.h"
#include "analysis/support/files.h"
#include "analysis/support/tokens.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

using Words = std::set<std::string>;

void add_words(Words& words, std::string name) {
  constexpr std::size_t shortest = 3;
  std::ranges::replace_if(name, [](unsigned char c) { return c < 0x80 && !std::isalpha(c); }, ' ');
  for (std::string& word : words_of(name)) {
    if (word.size() > shortest && word.ends_with('s')) word.pop_back();
    if (word.size() >= shortest && word != "test") words.insert(std::move(word));
  }
}

std::string_view unqualified(std::string_view name) { return name.substr(name.rfind(':') + 1); }

/// The lines that have each word. The fewer they are, the more it says.
class Index {
 public:
  explicit Index(const Inquiry& inquiry) : line_count_(inquiry.lines.size()) {}

  void add(LineId line, const Words& words) {
    for (const std::string& word : words) lines_with_[word].insert(line);
  }

  /// Calls `take(line, word, rarity)`.
  void for_each_match(const Words& words, const auto& take) const {
    for (const std::string& word : words) {
      const auto found = lines_with_.find(word);
      if (found == lines_with_.end()) continue;
      const double rarity = std::log(line_count_ / static_cast<double>(found->second.size()));
      for (const LineId line : found->second) take(line, word, rarity);
    }
  }

 private:
  double line_count_;
  std::map<std::string, std::set<LineId>> lines_with_;
};

/// What the failing tests say of themselves.
struct Clues {
  explicit Clues(const Inquiry& inquiry) {
    for (const Course& course : inquiry.courses) {
      const Failure& failure = *course.failure;
      add_words(in_names, failure.name);
      messages += failure.message.substr(0, longest_message) + '\n';
      if (failure.check) checks.insert(*failure.check);
    }
    add_words(in_messages, messages);
    for (const LineId line : inquiry.lines) checks.erase(inquiry.decoder.lines[line]);
    for (const SourceLine& check : checks) read_check(inquiry.read_source(check.file), check.line);
  }

  void read_check(std::string_view source, std::uint32_t check) {
    constexpr double reach = 12;
    double line = 1;
    const char* counted = source.data();
    for (const std::string_view token : tokens_of(source)) {
      line +=
          static_cast<double>(std::count(std::exchange(counted, token.data()), token.data(), '\n'));
      if (line > check) break;
      if (check - line > reach || std::isalpha(static_cast<unsigned char>(token[0])) == 0) continue;
      double& nearness = at_checks[std::string(token)];
      nearness = std::max(nearness, 2 / (2 + check - line));
    }
  }

  static constexpr std::size_t longest_message = 1000;
  Words in_names;
  std::string messages;
  Words in_messages;
  std::set<SourceLine> checks;
  std::map<std::string, double, std::less<>> at_checks;  ///< Identifiers, and how near they are.
};

void add_line_words(const Inquiry& inquiry, const Clues& clues, SignalTable& table) {
  Index index(inquiry);
  Index functions(inquiry);
  for (const VertexId id : inquiry.vertices) {
    const Vertex& vertex = inquiry.decoder.vertices[id];
    Words words;
    add_words(words, vertex.function->name);
    functions.add(vertex.line, words);
    for (const Syntax& construct : subtree_of(*vertex.function, vertex.node())) {
      if (is_any(construct.kind, {"DeclRefExpr", "MemberExpr", "VarDecl"}))
        add_words(words, construct.terminal);
    }
    for (const Mention& mention : vertex.node().mentions) add_words(words, mention.name);
    index.add(vertex.line, words);
    table.raise(vertex.line, Signal::text_in_message, is_quoted(vertex, clues.messages) ? 1 : 0);
  }

  index.for_each_match(clues.in_names, [&](LineId line, const std::string& word, double rarity) {
    table.raise(line, Signal::named_by_test, rarity, [word] {
      return fmt::format("It shares the word \"{}\" with the name of a failing test.", word);
    });
  });
  // A sum of rarities grows fast, and its later terms say little that is new.
  const auto gather = [&](Signal signal) {
    return [&table, signal](LineId line, const std::string&, double rarity) {
      table.set(line, signal, std::hypot(table.get(line, signal), rarity / 2));
    };
  };
  functions.for_each_match(clues.in_names, gather(Signal::function_named_by_test));
  index.for_each_match(clues.in_messages, gather(Signal::named_in_message));
  Words at_checks;
  for (const auto& [name, nearness] : clues.at_checks) add_words(at_checks, name);
  index.for_each_match(at_checks, gather(Signal::named_at_check));
}

void add_files(const Inquiry& inquiry, const Clues& clues, SignalTable& table) {
  Index index(inquiry);
  for (const std::vector<LineId>& lines : inquiry.functions) {
    const std::string stem =
        lower(fs::path(inquiry.decoder.lines[lines.front()].file).stem().native());
    Words within;
    for (const std::string& word : clues.in_names) {
      if (has_any(stem, {word})) within.insert(word);
    }
    for (const LineId line : lines) index.add(line, within);
  }
  index.for_each_match(clues.in_names, [&](LineId line, const std::string&, double rarity) {
    table.raise(line, Signal::file_named_by_test, rarity / 2);
  });
}

/// The functions that the test calls just before its check, and less so those that they call.
void add_calls_at_checks(const Inquiry& inquiry, const Clues& clues, SignalTable& table) {
  constexpr int hops = 3;
  constexpr double decay = 0.6;
  const auto routine = [&](VertexId vertex) { return inquiry.decoder.vertices[vertex].routine; };
  DenseTable<double> nearness;
  for (const VertexId id : inquiry.vertices) {
    const auto named =
        clues.at_checks.find(unqualified(inquiry.decoder.vertices[id].function->name));
    if (named != clues.at_checks.end()) nearness[routine(id)] = named->second;
  }
  for (int hop = 0; hop < hops && !clues.at_checks.empty(); ++hop) {
    const DenseTable<double> before = nearness;
    for (const Dependence& call : inquiry.courses.front().dependences) {
      if (call.kind != Dependence::Kind::call) continue;
      double& callee = nearness[routine(call.to)];
      callee = std::max(callee, decay * before.get(routine(call.from)));
    }
  }
  for (const VertexId id : inquiry.vertices)
    table.raise(inquiry.line_of(id), Signal::called_at_check, nearness.get(routine(id)));
}

}  // namespace

void add_names(const Inquiry& inquiry, SignalTable& table) {
  const Clues clues(inquiry);
  add_line_words(inquiry, clues, table);
  add_files(inquiry, clues, table);
  add_calls_at_checks(inquiry, clues, table);
}

}  // namespace culprit
