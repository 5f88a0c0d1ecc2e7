#include "analysis/instrument/proposer/stock.h"

#include <clang/AST/DeclCXX.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <llvm/ADT/StringSet.h>

#include <algorithm>
#include <cmath>

#include "analysis/support/words.h"

namespace culprit::proposer {
namespace {

using namespace clang;
using Kind = Snippet::Kind;

constexpr std::size_t longest_snippet = 160;
/// Names this many lines away still make a snippet more at home.
constexpr std::uint32_t neighbourhood = 15;

const CXXRecordDecl* class_of(const FunctionDecl* function) {
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  return method != nullptr && method->isInstance() ? method->getParent() : nullptr;
}

bool same_type(QualType one, QualType other) {
  return ASTContext::hasSameUnqualifiedType(one.getNonReferenceType(), other.getNonReferenceType());
}

bool changes_nothing(const Stmt* code) {
  const auto* binary = dyn_cast_or_null<BinaryOperator>(code);
  const auto* unary = dyn_cast_or_null<UnaryOperator>(code);
  if (binary != nullptr && binary->isAssignmentOp()) return false;
  if (unary != nullptr && unary->isIncrementDecrementOp()) return false;
  return code == nullptr || llvm::all_of(code->children(), changes_nothing);
}

bool is_term(const Expr& expression) {
  if (const auto* name = dyn_cast<DeclRefExpr>(&expression)) return isa<VarDecl>(name->getDecl());
  if (const auto* member = dyn_cast<MemberExpr>(&expression)) {
    return isa<FieldDecl>(member->getMemberDecl());
  }
  if (const auto* call = dyn_cast<CXXMemberCallExpr>(&expression)) {
    return call->getNumArgs() == 0 && call->getMethodDecl() != nullptr &&
           call->getMethodDecl()->isConst() && call->getType()->isScalarType();
  }
  const auto* unary = dyn_cast<UnaryOperator>(&expression);
  return isa<ArraySubscriptExpr>(expression) ||
         (unary != nullptr && unary->getOpcode() == UO_Deref);
}

}  // namespace

void Stock::add(const FunctionDecl& function) {
  function_ = &function;
  in_function_.clear();
  for (const ParmVarDecl* parameter : function.parameters()) add_variable(*parameter);
  if (function.getIdentifier() != nullptr && !llvm::is_contained(callees_, &function)) {
    callees_.push_back(&function);
  }
  visit(function.getBody(), true);
}

void Stock::add_variable(const VarDecl& variable) {
  const auto offset = file_.offset_of(variable.getLocation());
  if (variable.getIdentifier() == nullptr || variable.isImplicit() || !offset) return;
  const QualType type = variable.getType().getNonReferenceType();
  snippets_[static_cast<std::size_t>(Kind::term)].push_back(
      {.text = variable.getName().str(),
       .type = type,
       .is_assignable = !type.isConstQualified() && !type->isArrayType(),
       .home = function_,
       .line = file_.line_at(*offset),
       .names = {variable.getIdentifier()},
       .locals = {&variable},
       .stays_home = true});
}

/// Returns false if the code cannot stand twice in a function.
bool Stock::note_needs(const Stmt* code, Span span, Snippet& snippet) const {
  if (code == nullptr) return true;
  if (isa<LabelStmt, SwitchCase, LambdaExpr, CoroutineSuspendExpr>(code)) return false;
  snippet.uses_this |= isa<CXXThisExpr>(code);
  snippet.leaves_loop |= isa<BreakStmt, ContinueStmt>(code);
  snippet.returns |= isa<ReturnStmt>(code);
  snippet.stays_home |= isa<GotoStmt>(code);
  if (const auto* name = dyn_cast<DeclRefExpr>(code)) {
    const auto* variable = dyn_cast<VarDecl>(name->getDecl());
    const auto offset = file_.offset_of(name->getDecl()->getCanonicalDecl()->getLocation());
    const bool is_own = offset && span.holds({*offset, *offset + 1});
    if (variable != nullptr && variable->isLocalVarDeclOrParm() && !is_own) {
      snippet.locals.push_back(variable);
    } else if (offset && !is_own && !name->getDecl()->isCXXClassMember()) {
      snippet.declared_from = std::max(snippet.declared_from, *offset);
    }
    snippet.stays_home |= isa<BindingDecl>(name->getDecl());
  }
  return llvm::all_of(code->children(),
                      [&](const Stmt* child) { return note_needs(child, span, snippet); });
}

Snippet* Stock::keep(Kind kind, const Stmt& code, Span span) {
  if (span.size() > 2 * longest_snippet) return nullptr;
  const std::optional<std::string> text = file_.on_one_line(file_.text(span));
  if (!text || text->size() > longest_snippet || !in_function_.emplace(kind, *text).second) {
    return nullptr;
  }
  Snippet snippet{.text = *text, .home = function_, .line = file_.line_at(span.begin)};
  if (!note_needs(&code, span, snippet)) return nullptr;
  for (const Word& word : file_.words(span)) snippet.names.push_back(word.name);
  if (const auto* expression = dyn_cast<Expr>(&code)) snippet.type = expression->getType();
  ++functions_with_[*text];
  return &snippets_[static_cast<std::size_t>(kind)].emplace_back(std::move(snippet));
}

void Stock::add_predicates(const Expr* condition) {
  if (condition == nullptr) return;
  const Expr& simple = as_written(*condition->IgnoreParenImpCasts());
  if (is_logical(simple) && file_.span_of(*cast<BinaryOperator>(simple).getLHS())) return;
  // A macro's own parentheses are not in the file.
  const Expr& spelled = file_.span_of(simple) ? simple : *condition;
  const auto span = file_.span_of(spelled);
  if (!span || !changes_nothing(&simple) || constant_value(simple, file_)) return;
  if (precedence_of(spelled) < prec::InclusiveOr) return;
  const auto negation = file_.on_one_line(negation_of(spelled, *span, file_));
  if (Snippet* kept = negation ? keep(Kind::predicate, spelled, *span) : nullptr) {
    kept->negation = *negation;
  }
}

void Stock::add_statement(const Stmt& statement) {
  const auto* choice = dyn_cast<IfStmt>(&statement);
  const bool is_macro =
      statement.getBeginLoc().isMacroID() && !isa<DeclStmt, SwitchCase>(statement);
  const bool is_exit = isa<ReturnStmt, GotoStmt>(statement);
  if (!is_exit && !is_macro && !isa<Expr>(statement) &&
      (choice == nullptr || choice->getElse() != nullptr)) {
    return;
  }
  const auto span = file_.statement_span(statement);
  if (!span || is_assertion(*span, file_)) return;
  const bool throws = isa<Expr>(statement) && isa<CXXThrowExpr>(as_written(cast<Expr>(statement)));
  keep(is_exit || throws ? Kind::exit : Kind::statement, statement, *span);
}

void Stock::visit_expression(const Expr& expression) {
  if (const auto* choice = dyn_cast<ConditionalOperator>(&expression)) {
    add_predicates(choice->getCond());
  } else if (const auto* binary = dyn_cast<BinaryOperator>(&expression)) {
    if (binary->isComparisonOp()) add_predicates(binary);
    for (const Expr* operand : {binary->getLHS(), binary->getRHS()}) {
      if (binary->isLogicalOp()) add_predicates(operand);
    }
  } else if (const auto* name = dyn_cast<DeclRefExpr>(&expression)) {
    const auto* callee = dyn_cast<FunctionDecl>(name->getDecl());
    if (callee != nullptr && callee->getIdentifier() && !llvm::is_contained(callees_, callee)) {
      callees_.push_back(callee);
    }
    const auto* variable = dyn_cast<VarDecl>(name->getDecl());
    if (variable != nullptr && variable->isLocalVarDeclOrParm()) {
      first_use_.try_emplace(variable, file_.offset_of(name->getLocation()).value_or(0));
      return;
    }
  }
  const auto span =
      &expression == &as_written(expression) ? file_.span_of(expression) : std::nullopt;
  if (!span) return;
  if (const auto value = constant_value(expression, file_)) {
    if (Snippet* kept = keep(Kind::constant, expression, *span)) kept->value = *value;
  } else if (isa<clang::StringLiteral>(expression)) {
    keep(Kind::text, expression, *span);
  } else if (is_term(expression) && changes_nothing(&expression)) {
    if (Snippet* kept = keep(Kind::term, expression, *span)) {
      kept->is_assignable = expression.isModifiableLvalue(file_.context()) == Expr::MLV_Valid;
    }
  }
}

void Stock::visit(const Stmt* code, bool is_statement) {
  if (code == nullptr || isa<LambdaExpr>(code)) return;
  if (is_statement) add_statement(*code);
  const Stmt* header = nullptr;
  if (const auto* expression = dyn_cast<Expr>(code)) {
    visit_expression(*expression);
  } else if (const auto* group = dyn_cast<DeclStmt>(code)) {
    for (const Decl* declared : group->decls()) {
      if (const auto* variable = dyn_cast<VarDecl>(declared)) add_variable(*variable);
    }
  } else if (const auto* choice = dyn_cast<IfStmt>(code)) {
    add_predicates(choice->getCond());
    header = choice->getCond();
    const auto* block = dyn_cast<CompoundStmt>(choice->getThen());
    if (block == nullptr || block->size() == 1) {
      style_.observe(*choice, block != nullptr ? *block->body_front() : *choice->getThen());
    }
  } else if (const auto* loop = dyn_cast<WhileStmt>(code)) {
    add_predicates(loop->getCond());
    header = loop->getCond();
  }
  const bool holds_statements = !isa<Expr, DeclStmt, ReturnStmt>(code);
  for (const Stmt* child : code->children()) visit(child, holds_statements && child != header);
}

bool Stock::can_stand(const Snippet& snippet, const Place& place) const {
  const bool is_home = snippet.home == place.function;
  if ((snippet.leaves_loop && !place.in_loop) || snippet.declared_from > place.offset) return false;
  if (!is_home) {
    if (snippet.stays_home) return false;
    if (snippet.uses_this && class_of(snippet.home) != class_of(place.function)) return false;
    if (snippet.returns &&
        !same_type(snippet.home->getReturnType(), place.function->getReturnType())) {
      return false;
    }
  }
  return llvm::all_of(snippet.locals, [&](const VarDecl* needed) {
    const auto found = std::ranges::find(place.scope.rbegin(), place.scope.rend(),
                                         needed->getIdentifier(), &VarDecl::getIdentifier);
    if (found == place.scope.rend() || !same_type((*found)->getType(), needed->getType())) {
      return false;
    }
    const bool has_value = (*found)->hasInit() || !(*found)->hasLocalStorage() ||
                           isa<ParmVarDecl>(*found) || first_use_.lookup(*found) < place.offset;
    // A statement may be what gives it its first value.
    return has_value || snippet.text.starts_with(needed->getName().str() + " =") ||
           snippet.text.starts_with(needed->getName().str() + "=");
  });
}

bool Stock::can_move(const Stmt& statement, Span span, const Place& place) const {
  Snippet snippet{.text = file_.text(span), .home = place.function};
  return note_needs(&statement, span, snippet) && can_stand(snippet, place);
}

std::vector<const Snippet*> Stock::best(Kind kind, const Place& place, std::size_t most,
                                        Fit fit) const {
  const std::uint32_t line = file_.line_at(place.offset);
  const auto closeness = [line](std::uint32_t other, double scale) {
    return 1 / (1 + (std::abs(static_cast<double>(other) - line) / scale));
  };
  llvm::SmallDenseMap<const IdentifierInfo*, double, 64> nearness;
  for (const Word& word : file_.words_around(line, neighbourhood)) {
    nearness[word.name] = std::max(nearness[word.name], closeness(word.line, 2));
  }
  std::vector<std::pair<double, const Snippet*>> scored;
  for (const Snippet& snippet : snippets_[static_cast<std::size_t>(kind)]) {
    const double weight = can_stand(snippet, place) ? fit(snippet) : 0;
    if (weight <= 0) continue;
    double shared = 0;
    for (const IdentifierInfo* name : snippet.names) shared += nearness.lookup(name);
    const double at_home =
        snippet.home == place.function ? 0.2 + closeness(snippet.line, 10) / 3 : 0;
    const double common = 0.15 * std::log(std::max(1U, functions_with_.lookup(snippet.text)));
    scored.emplace_back(
        weight * (0.02 + (shared / (snippet.names.size() + 0.5)) + at_home + common), &snippet);
  }
  std::ranges::stable_sort(scored, std::greater(), [](const auto& entry) { return entry.first; });
  std::vector<const Snippet*> chosen;
  llvm::StringSet<> seen;
  for (const auto& [score, snippet] : scored) {
    if (chosen.size() < most && seen.insert(snippet->text).second) chosen.push_back(snippet);
  }
  return chosen;
}

void Stock::add_comparisons(const Snippet& term, std::vector<Snippet>& made) const {
  const auto add = [&](std::string_view sign, std::string_view opposite, std::string_view right) {
    made.push_back({.text = style_.binary(term.text, sign, right),
                    .negation = style_.binary(term.text, opposite, right),
                    .type = term.type});
  };
  if (term.type->isBooleanType()) {
    made.push_back({.text = term.text, .negation = "!" + term.text, .type = term.type});
  } else if (term.type->isPointerType()) {
    add("!=", "==", style_.null());
  } else if (!term.type->isEnumeralType()) {
    add("!=", "==", "0");
    add(">", "<=", "1");
    if (term.type->isSignedIntegerType()) add(">=", "<", "0");
    if (!term.type->isUnsignedIntegerType()) add(">", "<=", "0");
    add("!=", "==", "1");
  }
}

std::vector<Snippet> Stock::predicates(const Place& place, std::size_t most) const {
  const auto is_scalar = [](const Snippet& term) { return term.type->isScalarType() ? 1.0 : 0.0; };
  const std::vector<const Snippet*> terms = best(Kind::term, place, 1 + (most / 3), is_scalar);
  // Each list goes from its best term down, and the lists take turns.
  std::array<std::vector<Snippet>, 4> lists;
  for (const Snippet* own :
       best(Kind::predicate, place, most, [](const Snippet&) { return 1.0; })) {
    lists[0].push_back(*own);
  }
  for (std::size_t i = 0; i < terms.size(); ++i) {
    std::vector<Snippet> made;
    add_comparisons(*terms[i], made);
    for (Snippet& each : made) lists[&each == made.data() ? 1 : 2].push_back(std::move(each));
    for (std::size_t k = 0; k < i; ++k) {
      const QualType type = terms[i]->type;
      const bool are_numbers = type->isIntegerType() && terms[k]->type->isIntegerType() &&
                               !type->isEnumeralType() && !terms[k]->type->isEnumeralType();
      if (type->isBooleanType() || (!are_numbers && !same_type(type, terms[k]->type))) continue;
      for (const auto& [sign, opposite] : {std::pair("<", ">="), {">", "<="}, {"==", "!="}}) {
        lists[3].push_back({.text = style_.binary(terms[k]->text, sign, terms[i]->text),
                            .negation = style_.binary(terms[k]->text, opposite, terms[i]->text)});
      }
    }
  }
  std::vector<Snippet> chosen;
  llvm::StringSet<> seen;
  for (std::size_t turn = 0; turn < most && chosen.size() < most; ++turn) {
    for (std::vector<Snippet>& list : lists) {
      if (turn < list.size() && seen.insert(list[turn].text).second &&
          seen.insert(list[turn].negation).second) {
        chosen.push_back(std::move(list[turn]));
      }
    }
  }
  return chosen;
}

}  // namespace culprit::proposer
