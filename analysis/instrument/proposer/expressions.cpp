#include "analysis/instrument/proposer/expressions.h"

#include <clang/AST/ExprCXX.h>

#include "analysis/support/words.h"

namespace culprit::proposer {

using namespace clang;

const Expr& as_written(const Expr& expression) {
  const Expr* bare = expression.IgnoreImplicit();
  // This also looks through conversions by constructors, but takes parentheses with it.
  if (isa<CXXConstructExpr, CXXMemberCallExpr>(bare)) bare = bare->IgnoreUnlessSpelledInSource();
  return *bare;
}

int precedence_of(const Expr& expression) {
  const Expr& written = as_written(expression);
  if (isa<AbstractConditionalOperator, CXXThrowExpr>(written)) return prec::Conditional;
  if (isa<CXXRewrittenBinaryOperator>(written)) return prec::Equality;
  BinaryOperatorKind operation = BO_PtrMemD;
  const auto* call = dyn_cast<CXXOperatorCallExpr>(&written);
  if (const auto* binary = dyn_cast<BinaryOperator>(&written)) {
    operation = binary->getOpcode();
  } else if (call != nullptr && call->isInfixBinaryOp() && call->getOperator() != OO_PlusPlus &&
             call->getOperator() != OO_MinusMinus) {
    operation = BinaryOperator::getOverloadedOpcode(call->getOperator());
  } else {
    return unary_precedence;
  }
  constexpr std::pair<BinaryOperatorKind, prec::Level> last_of_level[] = {
      {BO_PtrMemI, prec::PointerToMember},
      {BO_Rem, prec::Multiplicative},
      {BO_Sub, prec::Additive},
      {BO_Shr, prec::Shift},
      {BO_Cmp, prec::Spaceship},
      {BO_GE, prec::Relational},
      {BO_NE, prec::Equality},
      {BO_And, prec::And},
      {BO_Xor, prec::ExclusiveOr},
      {BO_Or, prec::InclusiveOr},
      {BO_LAnd, prec::LogicalAnd},
      {BO_LOr, prec::LogicalOr},
      {BO_OrAssign, prec::Assignment}};
  for (const auto& [last, level] : last_of_level) {
    if (operation <= last) return level;
  }
  return prec::Comma;
}

std::string operand_text(const Expr& expression, std::string text, int least) {
  return precedence_of(expression) < least ? "(" + text + ")" : std::move(text);
}

std::string negation_of(const Expr& condition, Span span, const FileText& file) {
  const Expr& written = as_written(condition);
  const auto* unary = dyn_cast<UnaryOperator>(&written);
  if (unary != nullptr && unary->getOpcode() == UO_LNot) {
    if (const auto inner = file.span_of(*unary->getSubExpr())) return file.text(*inner);
  }
  const auto* binary = dyn_cast<BinaryOperator>(&written);
  if (binary != nullptr && (binary->isRelationalOp() || binary->isEqualityOp())) {
    const auto sign = file.token_span(binary->getOperatorLoc(), binary->getOpcodeStr());
    const auto opposite = BinaryOperator::negateComparisonOp(binary->getOpcode());
    if (sign && span.holds(*sign)) {
      return file.text({span.begin, sign->begin}) + BinaryOperator::getOpcodeStr(opposite).str() +
             file.text({sign->end, span.end});
    }
  }
  return "!" + operand_text(written, file.text(span), unary_precedence);
}

bool is_logical(const Expr& expression) {
  const auto* binary = dyn_cast<BinaryOperator>(&expression);
  return binary != nullptr && binary->isLogicalOp();
}

std::optional<std::int64_t> constant_value(const Expr& expression, const FileText& file) {
  const auto* name = dyn_cast<DeclRefExpr>(&expression);
  const auto* minus = dyn_cast<UnaryOperator>(&expression);
  bool is_constant = isa<IntegerLiteral, CharacterLiteral, CXXBoolLiteralExpr>(expression) ||
                     (name != nullptr && isa<EnumConstantDecl>(name->getDecl())) ||
                     (minus != nullptr && minus->getOpcode() == UO_Minus &&
                      isa<IntegerLiteral>(minus->getSubExpr()));
  if (!is_constant && expression.getBeginLoc().isMacroID()) {
    const std::optional<Span> span = file.span_of(expression);
    is_constant = span && isValidAsciiIdentifier(file.text(*span));
  }
  Expr::EvalResult result;
  if (!is_constant || expression.isValueDependent() ||
      !expression.getType()->isIntegralOrEnumerationType() ||
      !expression.EvaluateAsInt(result, file.context())) {
    return std::nullopt;
  }
  return result.Val.getInt().tryExtValue();
}

bool is_assertion(Span statement, const FileText& file) {
  const std::span<const Word> words = file.words(statement);
  if (words.empty() || words.front().offset != statement.begin) return false;
  const std::string name = lower(words.front().name->getName());
  return has_any(name, {"assert", "unreachable", "dcheck"}) || name == "abort";
}

double likeness(llvm::StringRef one, llvm::StringRef other) {
  const double longest = std::max({one.size(), other.size(), std::size_t{1}});
  return 1 - (one.edit_distance_insensitive(other) / longest);
}

}  // namespace culprit::proposer
