// The code that a file already has, from which changes borrow: most fixes are made of it.
#pragma once

#include <clang/AST/Expr.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringMap.h>

#include <array>
#include <deque>
#include <set>

#include "analysis/instrument/proposer/expressions.h"
#include "analysis/instrument/proposer/style.h"

namespace culprit::proposer {

/// Where borrowed code is to stand.
struct Place {
  const clang::FunctionDecl* function = nullptr;
  std::vector<const clang::VarDecl*> scope;  ///< The local variables, innermost last.
  std::uint32_t offset = 0;
  bool in_loop = false;
  bool in_switch = false;
};

struct Snippet {
  enum class Kind { term, constant, text, predicate, statement, exit, kinds };

  std::string text;
  std::string negation;  ///< Of a predicate.
  clang::QualType type;
  std::int64_t value = 0;  ///< Of a constant.
  bool is_assignable = false;

  const clang::FunctionDecl* home = nullptr;
  std::uint32_t line = 0;
  std::vector<const clang::IdentifierInfo*> names;
  std::vector<const clang::VarDecl*> locals;
  std::uint32_t declared_from = 0;  ///< All else that it names is declared before this offset.
  bool uses_this = false;
  bool leaves_loop = false;
  bool returns = false;
  bool stays_home = false;  ///< It names a label of its function.
};

class Stock {
 public:
  using Fit = llvm::function_ref<double(const Snippet&)>;

  Stock(const FileText& file, Style& style) : file_(file), style_(style) {}

  void add(const clang::FunctionDecl& function);

  /// The snippets that can stand at the place, most at home there first. `fit` weighs each, and
  /// rules it out with 0.
  std::vector<const Snippet*> best(Snippet::Kind kind, const Place& place, std::size_t most,
                                   Fit fit) const;
  /// The file's own, and comparisons of the terms that are at hand.
  std::vector<Snippet> predicates(const Place& place, std::size_t most) const;
  /// Whether code of the place's own function can stand there.
  bool can_move(const clang::Stmt& statement, Span span, const Place& place) const;

  const std::vector<const clang::FunctionDecl*>& callees() const { return callees_; }

 private:
  void visit(const clang::Stmt* code, bool is_statement);
  void visit_expression(const clang::Expr& expression);
  void add_predicates(const clang::Expr* condition);
  void add_statement(const clang::Stmt& statement);
  void add_variable(const clang::VarDecl& variable);
  Snippet* keep(Snippet::Kind kind, const clang::Stmt& code, Span span);
  bool note_needs(const clang::Stmt* code, Span span, Snippet& snippet) const;
  bool can_stand(const Snippet& snippet, const Place& place) const;
  void add_comparisons(const Snippet& term, std::vector<Snippet>& made) const;

  const FileText& file_;
  Style& style_;
  const clang::FunctionDecl* function_ = nullptr;
  std::array<std::deque<Snippet>, static_cast<std::size_t>(Snippet::Kind::kinds)> snippets_;
  std::set<std::pair<Snippet::Kind, std::string>> in_function_;
  llvm::StringMap<unsigned> functions_with_;
  /// A variable without an initialiser holds nothing before it is first named.
  llvm::DenseMap<const clang::VarDecl*, std::uint32_t> first_use_;
  std::vector<const clang::FunctionDecl*> callees_;
};

}  // namespace culprit::proposer
