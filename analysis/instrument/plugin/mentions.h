// The project's macros and constants that an expression stands on.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include "analysis/instrument/plugin/project_files.h"

namespace culprit::plugin {

/// Looks at the expression's own token, and not at its parts.
inline void add_mentions(std::vector<Mention>& mentions, const clang::Expr& expression,
                         const clang::ASTContext& context, ProjectFiles& files) {
  constexpr std::size_t most = 3;
  const auto add = [&](clang::SourceLocation definition, const auto& name) {
    if (mentions.size() == most) return;
    const Place place = files.place(definition);
    if (place.file == nullptr || place.file->classification.role != Role::product) return;
    Mention mention{name().str(), {place.file->path, place.position.line}};
    if (std::ranges::count(mentions, mention.name, &Mention::name) == 0)
      mentions.push_back(std::move(mention));
  };
  const clang::SourceManager& sources = context.getSourceManager();
  const clang::SourceLocation token = expression.getExprLoc();
  if (sources.isMacroBodyExpansion(token)) {
    add(sources.getSpellingLoc(token),
        [&] { return clang::Lexer::getImmediateMacroName(token, sources, context.getLangOpts()); });
  }
  const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(&expression);
  const auto* variable =
      reference != nullptr ? llvm::dyn_cast<clang::VarDecl>(reference->getDecl()) : nullptr;
  if (variable == nullptr || !variable->hasGlobalStorage() || variable->getIdentifier() == nullptr)
    return;
  const clang::VarDecl* definition = variable->getInitializingDeclaration();
  const bool is_table = variable->getType()->isArrayType();
  if (definition != nullptr && definition->hasInit() &&
      (is_table || variable->getType().isConstant(context))) {
    add(definition->getLocation(), [&] { return variable->getName(); });
  }
}

}  // namespace culprit::plugin
