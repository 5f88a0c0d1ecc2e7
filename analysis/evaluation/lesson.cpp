#include "analysis/evaluation/lesson.h"

#include <algorithm>
#include <cctype>
#include <span>

#include "analysis/support/scanning.h"
#include "analysis/support/tokens.h"
#include "analysis/support/words.h"

namespace culprit::evaluation {
namespace {

using Tokens = std::span<const std::string_view>;
using Kind = std::optional<ChangeKind>;
using enum ChangeKind;

constexpr std::size_t most_tokens = 40;

Kind kind_of_token(std::string_view token) {
  using tpp::Production;
  if (is_any(token, {"++", "--"})) return step;
  if (is_any(token, {"break", "continue"})) return keyword;
  if (token[0] == '"') return text;
  if (token[0] == '\'' || std::isdigit(static_cast<unsigned char>(token[0])) != 0 ||
      is_any(token, {"true", "false"})) {
    return constant;
  }
  if (is_any(token, {"char", "short", "int", "long", "float", "double", "unsigned", "if", "while"}))
    return {};
  if (is_identifier_character(token[0])) return variable;
  switch (tpp::symbol_of("BinaryOperator", token).production) {
    case Production::comparison:
      return comparison;
    case Production::logic:
      return logic;
    case Production::arithmetic:
      return arithmetic;
    case Production::assignment:
      return assignment;
    default:
      return {};
  }
}

Kind kind_of_replacement(std::string_view before, std::string_view from, std::string_view to,
                         std::string_view after) {
  const Kind kind = kind_of_token(from);
  if (kind != kind_of_token(to)) return {};
  if (kind != variable) return kind;
  return after == "(" ? callee : is_any(before, {".", "->"}) ? member : variable;
}

bool has(Tokens tokens, std::string_view token) { return std::ranges::count(tokens, token) > 0; }

/// A difference can be placed in several ways when its ends repeat the text around it, so its
/// tokens are judged in any order.
Kind kind_of_insertion(Tokens added) {
  if (has(added, ";")) return has(added, "if") ? guard : borrowed;
  if (has(added, "&&")) return narrowed;
  if (has(added, "||")) return widened;
  if (added.size() == 1 && has(added, "!")) return negated;
  if (added.size() == 2 && (has(added, "+") || has(added, "-"))) return offset;
  const bool is_cast = added.size() <= 4 && has(added, "(") && !kind_of_token(added[1]);
  return is_cast ? Kind(cast) : std::nullopt;
}

Kind kind_of_removal(Tokens removed) {
  if (has(removed, ";")) return deleted;
  if (has(removed, "&&") || has(removed, "||")) return dropped;
  if (removed.size() == 1 && has(removed, "!")) return negated;
  const bool is_operand =
      kind_of_token(removed.front()) == arithmetic || kind_of_token(removed.back()) == arithmetic;
  return is_operand ? Kind(operand) : std::nullopt;
}

Kind kind_of_rewriting(Tokens from, Tokens to) {
  const auto without = [](Tokens tokens, WordList marks) {
    std::vector<std::string_view> rest;
    std::ranges::remove_copy_if(tokens, std::back_inserter(rest),
                                [&](std::string_view token) { return is_any(token, marks); });
    return rest;
  };
  if (without(from, {"(", ")"}) == without(to, {"(", ")"})) return grouping;
  if (without(from, {"(", ")", "!"}) == without(to, {"(", ")", "!"})) return negated;
  if (!std::ranges::is_permutation(from, to)) return {};
  if (has(from, ";")) return moved;
  return has(from, ",") ? Kind(arguments) : std::nullopt;
}

std::string text_in(const Bug& bug, const Overlay& overlay, const std::string& file) {
  for (const fs::path& folder : {overlay, bug.project}) {
    if (!folder.empty() && fs::is_regular_file(folder / file)) return read_file(folder / file);
  }
  return "";
}

}  // namespace

std::optional<Change> change_between(std::string_view buggy, std::string_view fixed) {
  const std::vector<std::string_view> old_tokens = tokens_of(buggy);
  const std::vector<std::string_view> new_tokens = tokens_of(fixed);
  const std::size_t same = std::ranges::mismatch(old_tokens, new_tokens).in1 - old_tokens.begin();
  Tokens from = Tokens(old_tokens).subspan(same);
  Tokens to = Tokens(new_tokens).subspan(same);
  while (!from.empty() && !to.empty() && from.back() == to.back()) {
    from = from.first(from.size() - 1);
    to = to.first(to.size() - 1);
  }
  const std::size_t longer = std::max(from.size(), to.size());
  if (longer == 0 || longer > most_tokens) return {};

  Change change;
  Kind kind;
  if (from.empty()) {
    kind = kind_of_insertion(to);
  } else if (to.empty()) {
    kind = kind_of_removal(from);
  } else if (longer > 1) {
    kind = kind_of_rewriting(from, to);
  } else {
    change.from = from[0];
    change.to = to[0];
    kind = kind_of_replacement(same > 0 ? old_tokens[same - 1] : "", from[0], to[0],
                               same + 1 < old_tokens.size() ? old_tokens[same + 1] : "");
  }
  if (!kind) return {};
  change.kind = *kind;
  return change;
}

tpp::Lesson lesson_of(const Bug& bug, const Evidence& evidence) {
  tpp::Lesson lesson;
  for (const SourceLine& fault : bug.faults) {
    if (lesson.constructs.empty()) lesson.constructs = tpp::constructs_on(evidence.program, fault);
  }
  if (bug.fixed) {
    const std::string& file = bug.faults.front().file;
    if (auto change = change_between(text_in(bug, bug.buggy, file), text_in(bug, *bug.fixed, file)))
      lesson.corrections.push_back(std::move(*change));
  }
  if (evidence.findings == nullptr) return lesson;
  for (const Cure& cure : evidence.findings->cures) {
    if (cure.standing != Cure::Standing::no_fix &&
        std::ranges::count(bug.faults, cure.change.line) > 0)
      lesson.corrections.push_back(cure.change);
  }
  return lesson;
}

}  // namespace culprit::evaluation
