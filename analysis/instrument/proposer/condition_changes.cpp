// Changes of conditions, and branches that are forced.
#include <clang/AST/Stmt.h>
#include <clang/Basic/CharInfo.h>
#include <fmt/format.h>

#include <algorithm>

#include "analysis/instrument/plugin/spelling.h"
#include "analysis/instrument/proposer/workshop.h"
#include "analysis/support/words.h"

namespace culprit::proposer {
namespace {

using namespace clang;

Variant forced_to(bool truth, const Workshop& shop, const Site& site, Span span) {
  return shop.variant_of(site, span,
                         fmt::format("(({}) {})", shop.file.text(span), truth ? "|| 1" : "&& 0"));
}

void force(Workshop& shop, const Site& site, const WantedLine& line, Span span, bool is_whole) {
  const std::string text = shop.file.text(span);
  const std::string name = shop.quoted(text);
  Change change{.kind = ChangeKind::forced_branch, .from = name, .to = "other"};
  change.action =
      span == site.span() ? "Taking the other branch here" : fmt::format("Inverting {} here", name);
  shop.propose(line, change, {shop.variant_of(site, span, fmt::format("(!({}))", text))});
  for (const bool truth : {true, false}) {
    if (!is_whole) break;
    change.to = truth ? "true" : "false";
    change.action = fmt::format("Forcing {} to be {}", name, change.to);
    ++change.rank;
    shop.propose(line, change, {forced_to(truth, shop, site, span)});
  }
}

/// The fix for most omitted code is one more clause in a condition that is already there.
void add_clauses(Workshop& shop, const Site& site, const Expr& condition, Span span, bool is_whole,
                 std::size_t most) {
  const std::string text = shop.file.text(span);
  const std::vector<Snippet> predicates = shop.stock.predicates(site.place, most);
  for (const ChangeKind kind : {ChangeKind::narrowed, ChangeKind::widened}) {
    const char* sign = kind == ChangeKind::narrowed ? "&&" : "||";
    const std::string own = operand_text(condition, text, prec::InclusiveOr);
    const auto* chain = dyn_cast<BinaryOperator>(&condition);
    const std::string left = chain != nullptr && chain->getOpcodeStr() == sign ? text : own;
    std::vector<Option> options;
    for (const Snippet& predicate : predicates) {
      if (text.find(predicate.text) != std::string::npos) continue;
      for (const std::string& clause : {predicate.text, predicate.negation}) {
        // A test of a pointer or a bound is of use only ahead of what it protects.
        const bool leads = !predicate.type.isNull() && predicate.type->isPointerType();
        const bool protects =
            leads || (text.find('[') != std::string::npos && clause.find('[') == std::string::npos);
        const std::string both = protects ? shop.style.binary(clause, sign, left)
                                          : shop.style.binary(left, sign, clause);
        options.push_back({is_whole ? both : "(" + both + ")", sign});
      }
    }
    shop.offer(site,
               {.kind = kind,
                .construct = condition.getStmtClassName(),
                .from = plugin::terminal_of(condition)},
               span, span, options, forced_to(kind == ChangeKind::widened, shop, site, span));
  }
}

/// Puts another of the file's tests in place of a call or a macro, such as ISALNUM(c) for
/// ISASCII(c).
void borrow_test(Workshop& shop, const Site& site, const WantedLine& line, const Expr& condition,
                 Span span) {
  constexpr double least_likeness = 0.5;
  const std::string text = shop.file.text(span);
  const auto is_call = [](std::string_view code) {
    if (code.starts_with('!')) code.remove_prefix(1);
    return isAsciiIdentifierStart(code.front()) && code.find(')') == code.size() - 1;
  };
  if (!is_call(text)) return;
  const auto in_same_sense = [&](const Snippet& other) -> const std::string& {
    return other.text.starts_with('!') == text.starts_with('!') ? other.text : other.negation;
  };
  const auto fit = [&](const Snippet& other) {
    const std::string& code = in_same_sense(other);
    const double alike = is_call(code) && code != text ? likeness(text, code) : 0;
    return alike >= least_likeness ? alike : 0;
  };
  std::vector<Option> options;
  for (const Snippet* other :
       shop.stock.best(Snippet::Kind::predicate, site.place, by_breadth(line, 3, 10), fit))
    options.push_back({in_same_sense(*other)});
  shop.offer(site,
             {.kind = ChangeKind::callee,
              .construct = condition.getStmtClassName(),
              .from = plugin::terminal_of(condition)},
             span, span, options);
}

/// Drops a whole `if`, or leaves only its body.
void unwrap(Workshop& shop, const Site& site, const WantedLine& line, const IfStmt& choice) {
  const auto whole = shop.file.statement_span(choice);
  if (!whole || choice.getElse() != nullptr || choice.getInit() != nullptr) return;
  const std::string name = shop.quoted(shop.file.text(site.span()));
  if (site.in_block) {
    shop.propose(line,
                 {.kind = ChangeKind::deleted,
                  .edits = {shop.style.removal(*whole)},
                  .construct = "IfStmt",
                  .action = fmt::format("Deleting if ({}) and its body", name)},
                 {{site.slot, "0"}});
  }
  const auto* block = dyn_cast<CompoundStmt>(choice.getThen());
  if (block != nullptr && block->size() != 1) return;
  const auto body = shop.file.statement_span(block ? *block->body_front() : *choice.getThen());
  if (!body || !whole->holds(*body)) return;
  const std::string dropped =
      shop.file.text({site.span().end, body->begin}) + shop.file.text({body->end, whole->end});
  if (has_any(dropped, {"//", "/*", "#"})) return;
  shop.propose(line,
               {.kind = ChangeKind::dropped,
                .edits = {{whole->begin, whole->size(), shop.file.text(*body)}},
                .construct = "IfStmt",
                .to = "body",
                .action = fmt::format("Dropping the condition {}", name)},
               {{site.slot, "1"}});
}

struct Label {
  const CaseStmt* code = nullptr;
  std::string text;
  std::int64_t value = 0;
};

std::vector<Label> labels_of(const SwitchStmt& choice, const FileText& file) {
  std::vector<Label> labels;
  for (const SwitchCase* each = choice.getSwitchCaseList(); each;
       each = each->getNextSwitchCase()) {
    const auto* label = dyn_cast<CaseStmt>(each);
    const auto span = label != nullptr ? file.span_of(*label->getLHS()) : std::nullopt;
    if (!span || label->getLHS()->isValueDependent()) continue;
    const auto value = label->getLHS()->EvaluateKnownConstInt(file.context()).tryExtValue();
    if (value) labels.insert(labels.begin(), {label, file.text(*span), *value});
  }
  return labels;
}

/// A value as the switch's labels would spell it.
std::string label_text(std::int64_t value, const Label& like) {
  const auto* name = dyn_cast<DeclRefExpr>(like.code->getLHS()->IgnoreParenImpCasts());
  if (name != nullptr && isa<EnumConstantDecl>(name->getDecl())) {
    for (const auto* other : cast<EnumDecl>(name->getDecl()->getDeclContext())->enumerators()) {
      const std::size_t own = like.text.rfind(name->getDecl()->getName());
      if (other->getInitVal() == value) return like.text.substr(0, own) + other->getNameAsString();
    }
  }
  const bool is_letter =
      like.text.starts_with('\'') && value > ' ' && value <= '~' && value != '\'' && value != '\\';
  return is_letter ? fmt::format("'{}'", static_cast<char>(value)) : std::to_string(value);
}

}  // namespace

void change_condition(Workshop& shop, const Site& site, const Expr& condition, Duty duty) {
  const Span span = *shop.file.span_of(condition);
  const WantedLine& line = *shop.line_for(site.slot, span.begin);
  const bool is_whole = duty == Duty::condition;
  const bool is_simple = !is_logical(*condition.IgnoreParenImpCasts());
  if (!is_whole && !is_simple) return;
  if (constant_value(condition, shop.file)) return;
  force(shop, site, line, span, is_whole);
  std::string opposite = negation_of(condition, span, shop.file);
  const auto* unary = dyn_cast<UnaryOperator>(&condition);
  if (span == site.span() && unary != nullptr && unary->getOpcode() == UO_LNot &&
      opposite.starts_with('(') && isa<ParenExpr>(as_written(*unary->getSubExpr()))) {
    opposite = opposite.substr(1, opposite.size() - 2);
  }
  shop.offer(site,
             {.kind = ChangeKind::negated,
              .construct = condition.getStmtClassName(),
              .from = plugin::terminal_of(condition)},
             span, span, {{opposite, "!"}});
  borrow_test(shop, site, line, condition, span);
  // Within an expression, a condition with another clause needs parentheses.
  const bool stands_alone = span == site.span() || isa<ReturnStmt>(site.code);
  const std::size_t most = is_whole ? by_breadth(line, 4, 48) : by_breadth(line, 0, 8);
  if (most > 0) add_clauses(shop, site, condition, span, is_whole && stands_alone, most);
  const auto* choice = dyn_cast_or_null<IfStmt>(site.owner);
  if (choice != nullptr && span == site.span()) unwrap(shop, site, line, *choice);
}

void change_selection(Workshop& shop, const Site& site, const SwitchStmt& choice) {
  const WantedLine* line = shop.line_for(site.slot, site.slot.offset);
  if (line == nullptr) return;
  const std::string text = shop.file.text(site.span());
  const std::vector<Label> labels = labels_of(choice, shop.file);
  Change forced{.kind = ChangeKind::forced_branch, .to = "case"};
  for (const Label& label : labels) {
    // Of labels that share their code, the last stands for all.
    if (isa<SwitchCase>(label.code->getSubStmt()) || forced.rank >= by_breadth(*line, 8, 40))
      continue;
    forced.action = fmt::format("Going to case {} here", shop.quoted(label.text));
    shop.propose(*line, forced, {{site.slot, fmt::format("((void)({}), {})", text, label.text)}});
    ++forced.rank;

    const auto keyword = shop.file.token_span(label.code->getCaseLoc(), "case");
    for (const std::int64_t seen : line->compared) {
      if (!keyword || std::ranges::count(labels, seen, &Label::value) > 0) continue;
      const std::string added = label_text(seen, label);
      shop.propose(
          *line,
          {.kind = ChangeKind::widened,
           .edits = {shop.style.insertion(keyword->begin, keyword->begin, {"case " + added + ":"})},
           .construct = "SwitchStmt",
           .to = "case",
           .rank = forced.rank - 1,
           .alternatives = static_cast<std::uint32_t>(labels.size()),
           .action = fmt::format("Treating {} as case {}", added, shop.quoted(label.text))},
          {{site.slot, fmt::format("({{ __typeof__({0}) culprit_value = ({0}); culprit_value == "
                                   "({1}) ? ({2}) : culprit_value; }})",
                                   text, added, label.text)}});
    }
  }
}

}  // namespace culprit::proposer
