// Changes of operators and of the shape of expressions.
#include <clang/AST/ExprCXX.h>
#include <fmt/format.h>

#include "analysis/instrument/plugin/spelling.h"
#include "analysis/instrument/proposer/workshop.h"
#include "analysis/support/words.h"

namespace culprit::proposer {
namespace {

using namespace clang;
using Options = std::vector<Option>;

struct Signs {
  std::string_view from;
  ChangeKind kind;
  std::string_view others;  ///< Likeliest first.
};

// clang-format off
constexpr Signs binary_signs[] = {
    {"<", ChangeKind::comparison, "<= > >= != =="},   {"<=", ChangeKind::comparison, "< >= == > !="},
    {">", ChangeKind::comparison, ">= < <= != =="},   {">=", ChangeKind::comparison, "> <= == < !="},
    {"==", ChangeKind::comparison, "!= >= <= > <"},   {"!=", ChangeKind::comparison, "== < > <= >="},
    {"&&", ChangeKind::logic, "||"},                  {"||", ChangeKind::logic, "&&"},
    {"+", ChangeKind::arithmetic, "- * /"},           {"-", ChangeKind::arithmetic, "+ * /"},
    {"*", ChangeKind::arithmetic, "/ + -"},           {"/", ChangeKind::arithmetic, "* % - +"},
    {"%", ChangeKind::arithmetic, "/ * &"},           {"&", ChangeKind::arithmetic, "| && ^ =="},
    {"|", ChangeKind::arithmetic, "& || ^"},          {"^", ChangeKind::arithmetic, "| &"},
    {"<<", ChangeKind::arithmetic, ">>"},             {">>", ChangeKind::arithmetic, "<<"},
    {"=", ChangeKind::assignment, "+= |= -= *= &="},  {"+=", ChangeKind::assignment, "= -= *="},
    {"-=", ChangeKind::assignment, "+= ="},           {"*=", ChangeKind::assignment, "+= /= ="},
    {"/=", ChangeKind::assignment, "*= %= -= ="},     {"%=", ChangeKind::assignment, "/= ="},
    {"|=", ChangeKind::assignment, "= &= ^="},        {"&=", ChangeKind::assignment, "|= ="},
    {"^=", ChangeKind::assignment, "|= = &="},        {"<<=", ChangeKind::assignment, ">>= ="},
    {">>=", ChangeKind::assignment, "<<= ="}};
// clang-format on

/// Whether an operator is likely to compile in place of another.
bool suits(std::string_view sign, std::string_view original, QualType left, QualType right) {
  if (is_any(sign, {"==", "!=", "=", "&&", "||"}) && !left->isRecordType()) return true;
  if (left->isRecordType() || right->isRecordType()) {
    if (is_any(original, {"==", "!="})) return is_any(sign, {"==", "!="});
    return original != "=" && is_any(sign, {"<", "<=", ">", ">=", "="});
  }
  if (is_any(sign, {"<", "<=", ">", ">="})) {
    return left->isArithmeticType() || !is_any(original, {"==", "!="});
  }
  if (left->isPointerType()) return right->isIntegerType() && is_any(sign, {"+", "-", "+=", "-="});
  if (left->isBooleanType()) return is_any(sign, {"|=", "&=", "|", "&"});
  if (!left->isArithmeticType() || !right->isArithmeticType()) return false;
  if (left->isEnumeralType() && sign.ends_with('=')) return false;
  return (left->isIntegerType() && right->isIntegerType()) || has_any("+-*/", {sign.substr(0, 1)});
}

class Changer {
 public:
  Changer(Workshop& shop, const Site& site) : shop_(shop), file_(shop.file), site_(site) {}

  void visit(const Stmt* code, Duty duty) {
    if (code == nullptr) return;
    const auto* given = dyn_cast<Expr>(code);
    if (given == nullptr) {
      const Duty inner = isa<ReturnStmt>(code) ? Duty::result : Duty::other;
      for (const Stmt* child : code->children()) visit(child, inner);
      return;
    }
    const Expr& expression = as_written(*given);
    if (isa<UnaryExprOrTypeTraitExpr, CXXDefaultArgExpr, CXXNoexceptExpr>(expression)) return;
    const auto span = file_.span_of(expression);
    line_ = span && site_.span().holds(*span) ? shop_.line_for(site_.slot, span->begin) : nullptr;
    const bool is_constant = constant_value(expression, file_).has_value();
    if (is_constant && given->getType()->isPointerType()) return;
    if (line_ != nullptr) {
      change(expression, *span, duty, is_constant);
      change_leaf(shop_, site_, expression, duty, given->isGLValue() && duty != Duty::argument);
      change_definitions(shop_, site_, expression, duty);
    }
    if (!is_constant) visit_parts(expression, duty);
  }

 private:
  void visit_parts(const Expr& expression, Duty duty) {
    const bool is_condition = duty == Duty::condition || duty == Duty::part_of_condition;
    if (const auto* inner = dyn_cast<ParenExpr>(&expression)) {
      // Whatever was done to the parentheses would only be done again.
      const bool is_plain = is_logical(as_written(*inner->getSubExpr()));
      visit(inner->getSubExpr(), is_condition && is_plain ? Duty::part_of_condition : Duty::other);
    } else if (const auto* binary = dyn_cast<BinaryOperator>(&expression)) {
      const Duty inner = binary->isLogicalOp()      ? Duty::part_of_condition
                         : binary->isComparisonOp() ? Duty::compared
                         : binary->isCommaOp()      ? Duty::effect
                                                    : Duty::operand;
      visit(binary->getLHS(), binary->isAssignmentOp() ? Duty::other : inner);
      visit(binary->getRHS(), binary->isAssignmentOp() ? Duty::result : inner);
    } else if (const auto* choice = dyn_cast<ConditionalOperator>(&expression)) {
      visit(choice->getCond(), Duty::condition);
      visit(choice->getTrueExpr(), Duty::argument);
      visit(choice->getFalseExpr(), Duty::argument);
    } else if (const auto* element = dyn_cast<ArraySubscriptExpr>(&expression)) {
      visit(element->getBase(), Duty::other);
      visit(element->getIdx(), Duty::argument);
    } else if (const auto* call = dyn_cast<CallExpr>(&expression)) {
      const bool is_operator = isa<CXXOperatorCallExpr>(call);
      if (!is_operator) visit(call->getCallee(), Duty::other);
      for (const Expr* argument : call->arguments()) {
        visit(argument, is_operator && argument == call->getArg(0) ? Duty::other : Duty::argument);
      }
    } else {
      const Duty inner =
          isa<CXXConstructExpr, InitListExpr>(expression) ? Duty::argument : Duty::other;
      for (const Stmt* child : expression.children()) visit(child, inner);
    }
  }

  void offer(ChangeKind kind, const Expr& construct, Span part, Span shown,
             const Options& options) {
    shop_.offer(site_,
                {.kind = kind,
                 .construct = construct.getStmtClassName(),
                 .from = plugin::terminal_of(construct)},
                part, shown, options);
  }

  void change(const Expr& expression, Span span, Duty duty, bool is_constant) {
    const auto* binary = dyn_cast<BinaryOperator>(&expression);
    const auto* call = dyn_cast<CXXOperatorCallExpr>(&expression);
    const bool is_truth = binary != nullptr && (binary->isLogicalOp() || binary->isComparisonOp());
    if (duty == Duty::condition || duty == Duty::part_of_condition) {
      change_condition(shop_, site_, expression, duty);
    } else if (duty != Duty::other && (is_truth || expression.getType()->isBooleanType()) &&
               duty != Duty::effect && !is_constant) {
      change_condition(shop_, site_, expression, Duty::condition);
    } else if (!is_constant) {
      shift(expression, span, duty);
    }
    if (duty == Duty::result && !is_truth) replace_value(expression, span);
    if (is_constant) return;

    if (binary != nullptr) {
      change_sign(expression, span, binary->getOperatorLoc(), binary->getOpcodeStr(),
                  *binary->getLHS(), *binary->getRHS(), duty);
      reshape(*binary, span);
    } else if (call != nullptr && call->isInfixBinaryOp()) {
      change_sign(expression, span, call->getOperatorLoc(),
                  getOperatorSpelling(call->getOperator()), *call->getArg(0), *call->getArg(1),
                  duty);
    } else if (const auto* unary = dyn_cast<UnaryOperator>(&expression)) {
      change_unary(*unary, span, duty);
    } else if (const auto* choice = dyn_cast<ConditionalOperator>(&expression)) {
      swap(expression, span, *choice->getTrueExpr(), *choice->getFalseExpr());
    } else if (const auto* plain = dyn_cast<CallExpr>(&expression); plain && call == nullptr) {
      swap_arguments(*plain, span);
    } else if (const auto* cast = dyn_cast<ExplicitCastExpr>(&expression)) {
      if (cast->getType()->isArithmeticType() &&
          cast->getSubExprAsWritten()->getType()->isArithmeticType()) {
        keep_only(ChangeKind::cast, expression, span, {cast->getSubExprAsWritten()});
      }
    } else if (const auto* inner = dyn_cast<ParenExpr>(&expression)) {
      if (duty == Duty::operand || duty == Duty::part_of_condition) ungroup(*inner, span);
    }
  }

  void change_sign(const Expr& operation, Span span, SourceLocation location, std::string_view sign,
                   const Expr& left, const Expr& right, Duty duty) {
    const auto* row = std::ranges::find(binary_signs, sign, &Signs::from);
    const auto token = file_.token_span(location, sign);
    if (row == std::end(binary_signs) || !token) return;
    Options options;
    if (sign == "=" && duty != Duty::effect && left.getType()->isScalarType()) options = {{"=="}};
    if (sign == "==" && duty == Duty::effect) options = {{"="}};
    for (const std::string& other : split(row->others, " ")) {
      if (suits(other, sign, left.getType(), right.getType())) options.push_back({other});
    }
    offer(row->kind, operation, *token, span, options);
  }

  void keep_only(ChangeKind kind, const Expr& whole, Span span,
                 std::initializer_list<const Expr*> parts) {
    Options options;
    for (const Expr* part : parts) {
      const auto kept = file_.span_of(*part);
      if (kept && span.holds(*kept)) options.push_back({file_.text(*kept), "part"});
    }
    offer(kind, whole, span, span, options);
  }

  void swap(const Expr& whole, Span span, const Expr& first, const Expr& second) {
    const auto one = file_.span_of(first);
    const auto other = file_.span_of(second);
    if (!one || !other || one->end > other->begin) return;
    offer(ChangeKind::arguments, whole, {one->begin, other->end}, span,
          {{file_.text(*other) + file_.text({one->end, other->begin}) + file_.text(*one), "swap"}});
  }

  void swap_arguments(const CallExpr& call, Span span) {
    constexpr unsigned farthest = 3;
    for (unsigned i = 0; i < call.getNumArgs(); ++i) {
      for (unsigned k = i + 1; k < call.getNumArgs() && k <= i + farthest; ++k) {
        const QualType one = call.getArg(i)->getType();
        const QualType other = call.getArg(k)->getType();
        if (ASTContext::hasSameUnqualifiedType(one, other) ||
            (one->isArithmeticType() && other->isArithmeticType() && !one->isEnumeralType() &&
             !other->isEnumeralType())) {
          swap(call, span, *call.getArg(i), *call.getArg(k));
        }
      }
    }
  }

  void ungroup(const ParenExpr& group, Span span) {
    const int level = precedence_of(*group.getSubExpr());
    if (level == prec::Additive || level == prec::Multiplicative || level == prec::LogicalOr) {
      keep_only(ChangeKind::grouping, group, span, {group.getSubExpr()});
    }
  }

  /// In `a + b * c`, puts `a + b` in parentheses; and likewise on the left.
  void regroup(const BinaryOperator& outer, Span span) {
    for (const Expr* side : {outer.getLHS(), outer.getRHS()}) {
      const auto* inner = dyn_cast<BinaryOperator>(&as_written(*side));
      if (inner == nullptr || (inner->isComparisonOp() && outer.isLogicalOp()) ||
          (outer.isComparisonOp() && !inner->isComparisonOp()) ||
          (inner->getOpcode() == outer.getOpcode() && outer.getOpcode() != BO_Sub)) {
        continue;
      }
      const bool is_left = side == outer.getLHS();
      const auto middle = file_.span_of(is_left ? *inner->getRHS() : *inner->getLHS());
      if (!middle || !span.holds(*middle)) continue;
      const Span group = is_left ? Span{middle->begin, span.end} : Span{span.begin, middle->end};
      offer(ChangeKind::grouping, outer, group, span, {{"(" + file_.text(group) + ")", "()"}});
    }
  }

  void reshape(const BinaryOperator& binary, Span span) {
    if (binary.isAssignmentOp() || binary.isCommaOp() || binary.isPtrMemOp()) return;
    regroup(binary, span);
    const Expr& left = *binary.getLHS();
    const Expr& right = *binary.getRHS();
    if (binary.isLogicalOp()) return keep_only(ChangeKind::dropped, binary, span, {&left, &right});
    if (binary.isComparisonOp()) return;
    if (!left.getType()->isArithmeticType() || !right.getType()->isArithmeticType()) {
      if (right.getType()->isIntegerType()) keep_only(ChangeKind::operand, binary, span, {&left});
      return;
    }
    keep_only(ChangeKind::operand, binary, span, {&left, &right});
    const BinaryOperatorKind sign = binary.getOpcode();
    if (sign == BO_Sub || sign == BO_Div || sign == BO_Rem) swap(binary, span, left, right);

    const auto first = file_.span_of(left);
    const bool is_small =
        binary.getType()->isIntegerType() && file_.context().getTypeSize(binary.getType()) <= 32;
    if (!first || precedence_of(left) < unary_precedence) return;
    if (sign == BO_Div && binary.getType()->isIntegerType()) {
      offer(ChangeKind::cast, binary, *first, span, {{"(double)" + file_.text(*first), "double"}});
    } else if (is_small && (sign == BO_Mul || sign == BO_Shl || sign == BO_Add)) {
      offer(ChangeKind::cast, binary, *first, span, {{"(long long)" + file_.text(*first), "long"}});
    }
  }

  void change_unary(const UnaryOperator& unary, Span span, Duty duty) {
    const std::string sign = UnaryOperator::getOpcodeStr(unary.getOpcode()).str();
    const auto token = file_.token_span(unary.getOperatorLoc(), sign);
    const auto operand = file_.span_of(*unary.getSubExpr());
    if (!token || !operand) return;
    if (unary.isIncrementDecrementOp()) {
      offer(ChangeKind::step, unary, *token, span, {{unary.isIncrementOp() ? "--" : "++"}});
      const std::string name = file_.text(*operand);
      if (duty == Duty::effect) {
        const std::string twice = shop_.style.binary(name, sign.substr(1) + "=", "2");
        return offer(ChangeKind::offset, unary, span, span, {{twice, "twice"}});
      }
      offer(ChangeKind::step, unary, span, span,
            {{unary.isPrefix() ? name + sign : sign + name, "order"}, {name, "none"}});
    } else if (is_any(sign, {"-", "~", "!"})) {
      if (unary.getSubExpr()->IgnoreImpCasts()->getType()->isIntegerType() &&
          !unary.getSubExpr()->IgnoreImpCasts()->getType()->isBooleanType()) {
        offer(ChangeKind::arithmetic, unary, *token, span,
              {{sign == "~" ? "-" : "~"}, {sign == "!" ? "-" : "!"}});
      }
      if (sign == "!" && duty == Duty::condition) return;
      keep_only(sign == "!" ? ChangeKind::negated : ChangeKind::operand, unary, span,
                {unary.getSubExpr()});
    }
  }

  /// Off by one, and by a term that was left out.
  void shift(const Expr& expression, Span span, Duty duty) {
    const QualType type = expression.getType();
    const bool is_number =
        type->isArithmeticType() && !type->isEnumeralType() && !type->isBooleanType();
    const bool is_cursor = type->isPointerType() && type->getPointeeType()->isAnyCharacterType();
    const bool is_whole = duty == Duty::result || duty == Duty::argument || duty == Duty::compared;
    const bool is_wide = by_breadth(*line_, 0, 1) == 1;
    if ((!is_number && !is_cursor) || !(is_whole || (duty == Duty::operand && is_wide))) return;
    const auto* sum = dyn_cast<BinaryOperator>(&expression);
    const bool ends_in_constant =
        sum != nullptr && sum->isAdditiveOp() && isa<IntegerLiteral>(as_written(*sum->getRHS()));
    if (duty == Duty::operand && sum != nullptr) return;

    Options options;
    const auto add = [&](std::string_view sign, const std::string& amount, std::string name) {
      const int level = sign == "+" || sign == "-" ? prec::Additive : prec::Multiplicative;
      const std::string text =
          shop_.style.binary(operand_text(expression, file_.text(span), level), sign, amount);
      options.push_back({is_whole ? text : "(" + text + ")", std::move(name)});
    };
    if (!ends_in_constant) {
      add("+", "1", "+1");
      add("-", "1", "-1");
    }
    if (is_wide && is_whole) {
      const auto is_amount = [&](const Snippet& term) {
        return term.type->isArithmeticType() && !term.type->isEnumeralType() &&
                       !term.type->isBooleanType() &&
                       (type->isFloatingType() || term.type->isIntegerType())
                   ? 1.0
                   : 0.0;
      };
      for (const Snippet* term : shop_.stock.best(Snippet::Kind::term, site_.place, 4, is_amount)) {
        add("+", term->text, "+term");
        add("-", term->text, "-term");
      }
    }
    if (is_wide && is_whole && is_number) {
      add("*", "2", "*2");
      add("/", "2", "/2");
      options.push_back({"-" + operand_text(expression, file_.text(span), unary_precedence), "-"});
    }
    offer(ChangeKind::offset, expression, span, span, options);
    if (type->isCharType() && type->isSignedIntegerType() && is_whole) {
      const std::string text = operand_text(expression, file_.text(span), unary_precedence);
      offer(ChangeKind::cast, expression, span, span, {{"(unsigned char)" + text, "unsigned"}});
    }
  }

  void replace_value(const Expr& expression, Span span) {
    if (!expression.getType()->isIntegralOrEnumerationType() || expression.refersToBitField())
      return;
    const std::string text = file_.text(span);
    const auto own = constant_value(expression, file_);
    std::vector<Option> options;
    for (const std::int64_t value : line_->results) {
      if (value != own)
        options.push_back({fmt::format("((void)({}), {})", text, value), std::to_string(value)});
    }
    if (expression.getType()->isBooleanType()) {
      options = {{fmt::format("!({})", text), "its opposite"}};
    } else if (!expression.getType()->isEnumeralType()) {
      options.push_back({fmt::format("({}) + 1", text), "one more"});
      options.push_back({fmt::format("({}) - 1", text), "one less"});
    }
    Change change{.kind = ChangeKind::replaced_value,
                  .construct = expression.getStmtClassName(),
                  .alternatives = static_cast<std::uint32_t>(options.size())};
    for (const auto& [code, name] : options) {
      const bool was_seen = change.rank < line_->results.size() && !has_any(name, {" "});
      change.to = name;
      change.action = fmt::format("Replacing the value of {} by {}{}", shop_.quoted(text), name,
                                  was_seen ? ", which passing tests had here," : "");
      const std::string typed = fmt::format("((__typeof__({}))({}))", text, code);
      shop_.propose(*line_, change, {shop_.variant_of(site_, span, typed)});
      ++change.rank;
    }
  }

  Workshop& shop_;
  const FileText& file_;
  const Site& site_;
  const WantedLine* line_ = nullptr;
};

}  // namespace

void change_expressions(Workshop& shop, const Site& site) {
  const bool is_effect = site.slot.kind == Slot::Kind::statement || site.slot.type == "void";
  const auto* choice = dyn_cast_or_null<SwitchStmt>(site.owner);
  Changer(shop, site)
      .visit(site.code, site.slot.kind == Slot::Kind::condition ? Duty::condition
                        : is_effect                             ? Duty::effect
                        : cast<Expr>(site.code)->isGLValue()    ? Duty::other
                        : choice != nullptr                     ? Duty::argument
                                                                : Duty::result);
  if (choice != nullptr) change_selection(shop, site, *choice);
}

}  // namespace culprit::proposer
