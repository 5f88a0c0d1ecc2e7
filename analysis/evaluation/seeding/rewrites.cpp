#include "analysis/evaluation/seeding/rewrites.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "analysis/support/words.h"

namespace culprit::evaluation {
namespace {

constexpr std::size_t reached_lines = 16;
constexpr std::size_t unreached_lines = 4;

struct Comparison {
  std::string_view mirrored;
  std::string_view opposite;
};

const std::map<std::string_view, Comparison> comparisons = {
    {"<", {">", ">="}},  {"<=", {">=", ">"}},  {">", {"<", "<="}},
    {">=", {"<=", "<"}}, {"==", {"==", "!="}}, {"!=", {"!=", "=="}}};

/// Whether the parts below the root can be evaluated in any order, and twice.
bool has_pure_operands(const Site& site) {
  return std::ranges::all_of(site.syntax().subspan(1), [](const Syntax& part) {
    const bool changes = is_any(part.terminal, {"++", "--"}) ||
                         (part.terminal.ends_with('=') && !comparisons.contains(part.terminal));
    return !changes &&
           (part.kind.ends_with("Literal") ||
            is_any(part.kind, {"DeclRefExpr", "MemberExpr", "CXXThisExpr", "ArraySubscriptExpr",
                               "UnaryOperator", "BinaryOperator", "CStyleCastExpr", "GNUNullExpr",
                               "CXXNullPtrLiteralExpr", "UnaryExprOrTypeTraitExpr"}));
  });
}

struct Operands {
  std::string_view left;
  std::string_view right;
};

/// The text on either side of the root's operator, unless a macro or a bracket hides it.
std::optional<Operands> operands_of(const Site& site) {
  std::optional<Operands> found;
  int depth = 0;
  const auto& tokens = site.tokens;
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    depth += static_cast<int>(is_any(tokens[i], {"(", "[", "{"})) -
             static_cast<int>(is_any(tokens[i], {")", "]", "}"}));
    if (i == 0 || depth != 0 || tokens[i] != site.syntax()[0].terminal) continue;
    if (found) return std::nullopt;
    found = {joined(tokens.front(), tokens[i - 1]), joined(tokens[i + 1], tokens.back())};
  }
  return found;
}

bool has_capture(const Site& site, const auto& matches) {
  return std::ranges::any_of(site.captures, matches);
}

class Rewriter {
 public:
  explicit Rewriter(const Site& site) : site_(site), root_(site.syntax()[0]) {
    if (!site.is_one_line()) return;
    if (site.is_condition()) {
      comparisons.contains(root_.terminal) ? turn_comparison() : spell_out_test();
    } else if (!site.node->predicate) {
      expand_update();
      name_value();
    }
  }

  std::vector<FileEdit> edits;

 private:
  void become(std::string text) { edits.push_back(edit_of(site_, site_.text, std::move(text))); }

  void turn_comparison() {
    const std::optional<Operands> operands = operands_of(site_);
    if (root_.kind != "BinaryOperator" || !operands) return;
    const auto& [mirrored, opposite] = comparisons.at(root_.terminal);
    if (has_pure_operands(site_)) {
      become(fmt::format("{} {} {}", operands->right, mirrored, operands->left));
    }
    // NaN is neither less than a number nor at least that number.
    if (!has_capture(site_, [](const Capture& each) { return each.type == Scalar::floating; })) {
      become(fmt::format("!({} {} {})", operands->left, opposite, operands->right));
    }
  }

  void spell_out_test() {
    // In any other place, it may be a declaration or a macro that is a whole statement.
    const bool is_tested = is_any(site_.token_before(), {"(", "&&", "||"}) &&
                           is_any(site_.token_after(), {")", "&&", "||"});
    if (!is_tested || site_.node->predicate->kind == Predicate::Kind::truth) return;
    const bool is_negation = site_.tokens[0] == "!" && root_.terminal == "!";
    become(is_negation ? fmt::format("0 == ({})", site_.text.substr(1))
                       : fmt::format("0 != ({})", site_.text));
  }

  void expand_update() {
    if (!has_pure_operands(site_)) return;
    const auto& tokens = site_.tokens;
    if (root_.kind == "UnaryOperator" && is_any(root_.terminal, {"++", "--"}) &&
        tokens.size() > 1) {
      const bool is_prefix = tokens.front() == root_.terminal;
      if (!is_prefix && tokens.back() != root_.terminal) return;
      const std::string_view object = is_prefix ? joined(tokens[1], tokens.back())
                                                : joined(tokens[0], tokens[tokens.size() - 2]);
      become(root_.terminal == "++" ? fmt::format("{0} = 1 + {0}", object)
                                    : fmt::format("{0} = {0} - 1", object));
    } else if (const auto operands = operands_of(site_);
               operands && root_.kind == "CompoundAssignOperator") {
      const std::string_view operation = trim(root_.terminal, "=");
      const auto& [object, change] = *operands;
      become(is_any(operation, {"+", "*", "&", "|", "^"})
                 ? fmt::format("{0} = ({2}) {1} {0}", object, operation, change)
                 : fmt::format("{0} = {0} {1} ({2})", object, operation, change));
    }
  }

  /// Puts a value that is assigned or returned into a variable first.
  void name_value() {
    const std::span<const Syntax> syntax = site_.syntax();
    if (!site_.is_whole_statement() || syntax.size() < 2 || site_.tokens.size() < 2) return;
    // The value comes first in the tree. A constant, array or bit-field may not survive a copy.
    const bool is_computed =
        is_any(syntax[1].kind, {"BinaryOperator", "CallExpr", "CXXMemberCallExpr"}) &&
        !is_any(syntax[1].terminal, {",", "="});
    const bool is_scalar = has_capture(site_, [](const Capture& each) {
      return each.kind == Capture::Kind::assigned || each.kind == Capture::Kind::returned;
    });
    if (!is_computed || !is_scalar) return;
    std::string name = "value";
    while (has_any(site_.text, {name})) name = "new_" + name;
    const auto become_block = [&](std::string_view value, std::string_view use) {
      edits.push_back(
          edit_of(site_, joined(site_.text, site_.token_after()),
                  fmt::format("{{ __auto_type {0} = {1}; {2} {0}; }}", name, value, use)));
    };
    if (root_.kind == "ReturnStmt" && site_.tokens[0] == "return") {
      become_block(joined(site_.tokens[1], site_.tokens.back()), "return");
    } else if (const auto operands = operands_of(site_);
               operands && root_.kind == "BinaryOperator" && root_.terminal == "=") {
      become_block(operands->right, fmt::format("{} =", operands->left));
    }
  }

  const Site& site_;
  const Syntax& root_;
};

}  // namespace

std::vector<FileEdit> propose_rewrites(const std::vector<Site>& sites, const Fault& fault,
                                       Chance& chance) {
  std::vector<const Site*> order;
  order.reserve(sites.size());
  for (const Site& site : sites) order.push_back(&site);
  chance.shuffle(order);
  // A real change keeps to a few files, so the fault's own comes first.
  const auto is_faulty = [&](const Site* site) {
    return fault.kind != "deleted" && SourceLine{site->file, site->line()} == fault.lines[0];
  };
  std::ranges::stable_sort(order, {}, [&](const Site* site) {
    return std::pair(!is_faulty(site), site->file != fault.edit.file);
  });

  std::vector<FileEdit> edits;
  std::set<SourceLine> changed;
  std::size_t reached = 0;
  std::size_t unreached = 0;
  for (const Site* site : order) {
    const SourceLine line{site->file, site->line()};
    std::size_t& count = site->reached ? reached : unreached;
    if (count == (site->reached ? reached_lines : unreached_lines) || changed.contains(line))
      continue;
    const std::vector<FileEdit> choices = Rewriter(*site).edits;
    if (choices.empty()) continue;
    edits.push_back(chance.pick(choices));
    changed.insert(line);
    ++count;
  }
  return edits.size() >= fewest_changed_lines ? edits : std::vector<FileEdit>();
}

}  // namespace culprit::evaluation
