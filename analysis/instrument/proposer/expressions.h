// Small questions about expressions as they are written.
#pragma once

#include <clang/AST/Expr.h>
#include <clang/Basic/OperatorPrecedence.h>

#include "analysis/instrument/proposer/file_text.h"

namespace culprit::proposer {

/// Above those of binary operators.
inline constexpr int unary_precedence = clang::prec::PointerToMember + 1;

/// Without what the compiler has added around it.
const clang::Expr& as_written(const clang::Expr& expression);
/// How tightly it binds, as in clang::prec::Level.
int precedence_of(const clang::Expr& expression);
/// Its text, in parentheses if it binds less tightly than `least`.
std::string operand_text(const clang::Expr& expression, std::string text, int least);
std::string negation_of(const clang::Expr& condition, Span span, const FileText& file);
bool is_logical(const clang::Expr& expression);
/// Its value, if it is an integer literal, an enumerator or a macro that stands for a number.
std::optional<std::int64_t> constant_value(const clang::Expr& expression, const FileText& file);
/// Whether a statement checks something that is never to be false. Changing one mends nothing.
bool is_assertion(Span statement, const FileText& file);
/// From 0 to 1.
double likeness(llvm::StringRef one, llvm::StringRef other);

}  // namespace culprit::proposer
