// Expressions and types as a user would see them.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include <optional>
#include <string>

#include "analysis/program/function.h"
#include "analysis/support/scanning.h"

namespace culprit::plugin {

/// The characters of a range in its file; for part of a macro's body, the macro's use.
inline clang::CharSourceRange file_range(clang::SourceRange range,
                                         const clang::ASTContext& context) {
  const clang::SourceManager& sources = context.getSourceManager();
  const auto exact = clang::Lexer::makeFileCharRange(clang::CharSourceRange::getTokenRange(range),
                                                     sources, context.getLangOpts());
  return exact.isValid() ? exact
                         : clang::Lexer::getAsCharRange(sources.getExpansionRange(range), sources,
                                                        context.getLangOpts());
}

/// On one line, and cut short if long. Part of a macro's body is shown expanded.
inline std::string spell(const clang::Expr& written, const clang::ASTContext& context) {
  constexpr std::size_t longest = 60;
  const clang::Expr& expression = *written.IgnoreParenImpCasts();
  const auto source_of = [&](const clang::Expr& part) {
    return clang::Lexer::getSourceText(clang::CharSourceRange::getTokenRange(part.getSourceRange()),
                                       context.getSourceManager(), context.getLangOpts());
  };
  std::string text = source_of(expression).str();
  // A macro such as EOF brings parentheses of its own, and its name says more than its value.
  if (text.empty()) text = source_of(written).str();
  if (text.empty()) {
    clang::PrintingPolicy policy = context.getPrintingPolicy();
    policy.SuppressImplicitBase = true;
    policy.TerseOutput = true;
    llvm::raw_string_ostream stream(text);
    expression.printPretty(stream, nullptr, policy);
  }
  std::string line;
  for (const char byte : text) {
    const bool blank = clang::isWhitespace(byte);
    if (line.size() >= longest && starts_character(byte)) return line + "...";
    if (!blank || !line.ends_with(' ')) line += blank ? ' ' : byte;
  }
  return line;
}

inline std::optional<Scalar> scalar_of(clang::QualType type) {
  if (type->isBooleanType()) return Scalar::boolean;
  // Characters are read as signed, so where `char` is unsigned it is a number.
  if (type->isSpecificBuiltinType(clang::BuiltinType::Char_S)) return Scalar::character;
  if (type->isSignedIntegerOrEnumerationType()) return Scalar::signed_integer;
  if (type->isUnsignedIntegerOrEnumerationType()) return Scalar::unsigned_integer;
  if (type->isRealFloatingType()) return Scalar::floating;
  if (type->isPointerType() || type->isNullPtrType()) return Scalar::pointer;
  return std::nullopt;
}

/// The operator, name or literal that tells a construct from others of its kind.
inline std::string terminal_of(const clang::Stmt& construct) {
  using namespace clang;
  if (const auto* binary = dyn_cast<BinaryOperator>(&construct)) {
    return binary->getOpcodeStr().str();
  }
  if (const auto* unary = dyn_cast<UnaryOperator>(&construct)) {
    return UnaryOperator::getOpcodeStr(unary->getOpcode()).str();
  }
  if (const auto* call = dyn_cast<CXXOperatorCallExpr>(&construct)) {
    return getOperatorSpelling(call->getOperator());
  }
  if (const auto* integer = dyn_cast<IntegerLiteral>(&construct)) {
    return std::to_string(integer->getValue().getLimitedValue());
  }
  if (const auto* character = dyn_cast<CharacterLiteral>(&construct)) {
    return std::to_string(character->getValue());
  }
  if (const auto* truth = dyn_cast<CXXBoolLiteralExpr>(&construct)) {
    return truth->getValue() ? "true" : "false";
  }
  if (const auto* real = dyn_cast<FloatingLiteral>(&construct)) {
    return std::to_string(real->getValueAsApproximateDouble());
  }
  if (const auto* text = dyn_cast<clang::StringLiteral>(&construct)) {
    constexpr std::size_t longest = 80;
    return text->getBytes().take_front(longest).str();
  }
  const NamedDecl* named = nullptr;
  if (const auto* reference = dyn_cast<DeclRefExpr>(&construct)) named = reference->getDecl();
  if (const auto* member = dyn_cast<MemberExpr>(&construct)) named = member->getMemberDecl();
  return named != nullptr && named->getIdentifier() != nullptr ? named->getName().str() : "";
}

}  // namespace culprit::plugin
