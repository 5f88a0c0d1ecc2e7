#include "analysis/instrument/plugin/source_map.h"

#include <clang/AST/DeclCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/Builtins.h>
#include <llvm/Support/SaveAndRestore.h>

#include "analysis/instrument/plugin/mentions.h"
#include "analysis/instrument/plugin/project_files.h"
#include "analysis/instrument/plugin/spelling.h"

namespace culprit::plugin {
namespace {

using namespace clang;

/// Looks through all that only converts, negates or annotates a truth value.
const Expr* bare_condition(const Expr* expression) {
  while (true) {
    expression = expression->IgnoreParenImpCasts();
    const auto* unary = dyn_cast<UnaryOperator>(expression);
    const auto* call = dyn_cast<CallExpr>(expression);
    const auto* cast = dyn_cast<ExplicitCastExpr>(expression);
    if (unary != nullptr && unary->getOpcode() == UO_LNot) {
      expression = unary->getSubExpr();
    } else if (call != nullptr && call->getBuiltinCallee() == Builtin::BI__builtin_expect) {
      expression = call->getArg(0);
    } else if (cast != nullptr && cast->getType()->isBooleanType()) {
      expression = cast->getSubExpr();
    } else {
      return expression;
    }
  }
}

bool is_plain_local(const Expr* expression) {
  const auto* reference = dyn_cast<DeclRefExpr>(expression);
  const auto* variable = reference != nullptr ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
  return variable != nullptr && variable->hasLocalStorage() &&
         !variable->getType()->isReferenceType() &&
         !reference->refersToEnclosingVariableOrCapture();
}

/// Walks a body in the order in which Clang lays out its code.
class Mapper {
 public:
  Mapper(const FunctionDecl& function, ProjectFiles& files)
      : context_(function.getASTContext()), sources_(context_.getSourceManager()), files_(files) {
    map_.syntax.push_back({"Function", "", 0});
    map_.result_type = scalar_of(function.getReturnType());
    for (const ParmVarDecl* parameter : function.parameters()) {
      add_local(*parameter);
      map_.parameters.insert(parameter);
    }
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function)) {
      for (const CXXCtorInitializer* initialiser : constructor->inits()) member(*initialiser);
    }
    const auto* coroutine = dyn_cast_or_null<CoroutineBodyStmt>(function.getBody());
    statement(coroutine != nullptr ? coroutine->getBody() : function.getBody());
  }

  SourceMap take() { return std::move(map_); }

 private:
  using SiteScope = llvm::SaveAndRestore<Site*>;
  using SyntaxScope = llvm::SaveAndRestore<std::uint32_t>;

  bool in_macro_body(SourceLocation location) const {
    return location.isMacroID() &&
           sources_.getFileLoc(location) != sources_.getSpellingLoc(location);
  }

  /// Mirrors how Clang makes a debug location.
  Token& token(SourceLocation location) {
    const PresumedLoc place = sources_.getPresumedLoc(sources_.getFileLoc(location));
    if (place.isInvalid()) return nowhere_;
    return map_.tokens[SourceMap::key(place.getFilename(), place.getLine(), place.getColumn())];
  }

  Token& claim(SourceLocation location) {
    Token& claimed = token(location);
    if (site_ != nullptr) claimed.site = site_;
    return claimed;
  }

  /// `anchor` is the token that makes the construct a statement or a condition.
  Site* site_for(SourceRange range, SourceLocation anchor) {
    if (in_macro_body(anchor)) {
      if (Site* shared = token(anchor).site) return shared;
      range = anchor;
    }
    const CharSourceRange characters = file_range(range, context_);
    const Place begin = files_.place(characters.getBegin());
    const Place end = files_.place(characters.getEnd());
    if (begin.file == nullptr || begin.file->classification.role != Role::product) return site_;
    // An argument that a macro expands twice is one site.
    Site*& site = by_characters_[{characters.getBegin(), characters.getEnd()}];
    if (site == nullptr) {
      const bool whole = end.file == begin.file && end.position >= begin.position;
      site = &map_.sites.emplace_back(
          Site{.file = begin.file->path,
               .range = {begin.position, whole ? end.position : begin.position},
               .syntax = static_cast<std::uint32_t>(map_.syntax.size()),
               .enclosing = site_});
    }
    if (in_macro_body(anchor)) token(anchor).site = site;
    return site;
  }

  std::uint32_t add_syntax(std::string kind, std::string terminal) {
    map_.syntax.push_back({std::move(kind), std::move(terminal), parent_});
    return map_.syntax.size() - 1;
  }

  std::uint32_t add_syntax(const Stmt& construct) {
    const bool implicit =
        isa<ImplicitCastExpr, ParenExpr, FullExpr, MaterializeTemporaryExpr, CXXBindTemporaryExpr>(
            construct);
    return implicit ? parent_ : add_syntax(construct.getStmtClassName(), terminal_of(construct));
  }

  void add_local(const VarDecl& variable) {
    if (variable.hasLocalStorage() && !variable.isImplicit() &&
        variable.getIdentifier() != nullptr) {
      map_.locals[&variable] = {variable.getName().str(), scalar_of(variable.getType())};
    }
  }

  void member(const CXXCtorInitializer& initialiser) {
    const FieldDecl* field = initialiser.getAnyMember();
    if (!initialiser.isWritten() && !initialiser.isInClassMemberInitializer()) return;
    const SourceLocation location = initialiser.getSourceLocation();
    const SourceRange range =
        initialiser.isWritten() ? initialiser.getSourceRange() : field->getSourceRange();
    const SiteScope site(site_, site_for(range, location));
    const std::string name = field != nullptr ? field->getNameAsString() : "";
    const SyntaxScope syntax(parent_, add_syntax("CXXCtorInitializer", name));
    const auto* in_class = dyn_cast<CXXDefaultInitExpr>(initialiser.getInit());
    claim(location);
    expression(in_class != nullptr ? in_class->getExpr() : initialiser.getInit());
    if (field != nullptr)
      claim(location).memory_writes.push_back({name, scalar_of(field->getType())});
  }

  void declaration(const VarDecl& variable, SourceRange range) {
    add_local(variable);
    if (!variable.hasInit() && !variable.getType()->isVariablyModifiedType()) return;
    const SiteScope site(site_, site_for(range, variable.getLocation()));
    const SyntaxScope syntax(parent_, add_syntax("VarDecl", variable.getNameAsString()));
    if (site_ == nullptr) return;
    site_->declared.insert(&variable);
    site_->declares_static |= variable.isStaticLocal();
    claim(variable.getLocation());
    for (const ArrayType* array = context_.getAsArrayType(variable.getType()); array != nullptr;
         array = context_.getAsArrayType(array->getElementType())) {
      if (const auto* sized = dyn_cast<VariableArrayType>(array)) expression(sized->getSizeExpr());
    }
    expression(variable.getInit());
  }

  void declarations(const DeclStmt& group) {
    for (const Decl* declared : group.decls()) {
      const auto* variable = dyn_cast<VarDecl>(declared);
      if (variable == nullptr) continue;
      SourceRange range = variable->getSourceRange();
      if (declared != *group.decl_begin()) range.setBegin(variable->getLocation());
      declaration(*variable, range);
    }
  }

  void statement(const Stmt* construct) {
    if (construct == nullptr) return;
    if (const auto* value = dyn_cast<Expr>(construct)) {
      const SiteScope site(site_, site_for(value->getSourceRange(), value->getExprLoc()));
      expression(value);
      return;
    }
    if (isa<ReturnStmt, CoreturnStmt, BreakStmt, ContinueStmt, GotoStmt, IndirectGotoStmt, AsmStmt>(
            construct)) {
      const SiteScope site(site_, site_for(construct->getSourceRange(), construct->getBeginLoc()));
      const SyntaxScope syntax(parent_, add_syntax(*construct));
      claim(construct->getBeginLoc()).is_jump = true;
      for (const Stmt* child : construct->children()) expression(dyn_cast_or_null<Expr>(child));
      return;
    }
    const SyntaxScope syntax(parent_, add_syntax(*construct));
    compound(*construct);
  }

  void compound(const Stmt& construct) {
    const SourceLocation keyword = construct.getBeginLoc();
    if (const auto* group = dyn_cast<DeclStmt>(&construct)) {
      declarations(*group);
    } else if (const auto* choice = dyn_cast<IfStmt>(&construct)) {
      statement(choice->getInit());
      statement(choice->getConditionVariableDeclStmt());
      if (!choice->isConstexpr()) condition(choice->getCond(), keyword);
      statement(choice->getThen());
      statement(choice->getElse());
    } else if (const auto* loop = dyn_cast<WhileStmt>(&construct)) {
      statement(loop->getConditionVariableDeclStmt());
      condition(loop->getCond(), keyword);
      statement(loop->getBody());
    } else if (const auto* loop = dyn_cast<DoStmt>(&construct)) {
      statement(loop->getBody());
      condition(loop->getCond(), loop->getWhileLoc());
    } else if (const auto* loop = dyn_cast<ForStmt>(&construct)) {
      statement(loop->getInit());
      statement(loop->getConditionVariableDeclStmt());
      condition(loop->getCond(), keyword);
      statement(loop->getBody());
      statement(loop->getInc());
    } else if (const auto* loop = dyn_cast<CXXForRangeStmt>(&construct)) {
      range_loop(*loop);
    } else if (const auto* choice = dyn_cast<SwitchStmt>(&construct)) {
      selection(*choice);
    } else if (const auto* label = dyn_cast<SwitchCase>(&construct)) {
      statement(label->getSubStmt());
    } else {
      const auto* handler = dyn_cast<CXXCatchStmt>(&construct);
      if (handler != nullptr && handler->getExceptionDecl() != nullptr) {
        add_local(*handler->getExceptionDecl());
      }
      for (const Stmt* child : construct.children()) statement(child);
    }
  }

  void range_loop(const CXXForRangeStmt& loop) {
    statement(loop.getInit());
    {
      const VarDecl& element = *loop.getLoopVariable();
      const SiteScope site(
          site_,
          site_for({element.getBeginLoc(), loop.getRangeInit()->getEndLoc()}, loop.getColonLoc()));
      add_local(element);
      expression(loop.getRangeInit());
      claim(loop.getColonLoc());
      claim(element.getLocation());
      if (site_ != nullptr) {
        site_->declared.insert(&element);
        site_->conditions.push_back({.text = "more of " + spell(*loop.getRangeInit(), context_)});
      }
    }
    statement(loop.getBody());
  }

  void selection(const SwitchStmt& choice) {
    statement(choice.getInit());
    statement(choice.getConditionVariableDeclStmt());
    {
      const Expr& value = *choice.getCond();
      const SiteScope site(site_, site_for(value.getSourceRange(), choice.getSwitchLoc()));
      expression(&value);
      Condition selected{.kind = Predicate::Kind::selection,
                         .text = spell(value, context_),
                         .type = scalar_of(value.getType()).value_or(Scalar::signed_integer),
                         .left_type = scalar_of(value.IgnoreParenImpCasts()->getType())};
      selected.left = selected.text;
      for (const SwitchCase* label = choice.getSwitchCaseList(); label != nullptr;
           label = label->getNextSwitchCase()) {
        if (const auto* one = dyn_cast<CaseStmt>(label)) {
          const auto number = one->getLHS()->EvaluateKnownConstInt(context_).trySExtValue();
          if (number) selected.case_labels[*number] = spell(*one->getLHS(), context_);
        }
      }
      if (site_ != nullptr) site_->conditions.push_back(std::move(selected));
    }
    statement(choice.getBody());
  }

  Condition describe(const Expr& simple) const {
    Condition described{.text = spell(simple, context_)};
    const auto* comparison = dyn_cast<BinaryOperator>(&simple);
    if (comparison != nullptr && !comparison->isComparisonOp()) comparison = nullptr;
    const Expr& left = comparison != nullptr ? *comparison->getLHS() : simple;
    const std::optional<Scalar> type = scalar_of(left.getType());
    if (const auto* derived = dyn_cast<CXXRewrittenBinaryOperator>(&simple)) {
      described.negated = isa<UnaryOperator>(derived->getSemanticForm()->IgnoreImplicit());
    }
    if (!type || (comparison == nullptr && type == Scalar::boolean)) return described;
    const bool identity =
        type == Scalar::pointer && (comparison == nullptr || comparison->isEqualityOp());
    described.kind = identity ? Predicate::Kind::identity : Predicate::Kind::order;
    described.type = *type;
    described.left_type = scalar_of(left.IgnoreParenImpCasts()->getType());
    described.left = spell(left, context_);
    const char* zero = identity ? "null" : "0";
    described.right = comparison != nullptr ? spell(*comparison->getRHS(), context_) : zero;
    return described;
  }

  /// `anchor` is the keyword or operator that tests the value.
  void condition(const Expr* written, SourceLocation anchor) {
    if (written == nullptr) return;
    const Expr* simple = bare_condition(written);
    const auto* binary = dyn_cast<BinaryOperator>(simple);
    if (binary != nullptr && binary->isLogicalOp()) {
      const SyntaxScope syntax(parent_, add_syntax(*binary));
      condition(binary->getLHS(), binary->getOperatorLoc());
      condition(binary->getRHS(), binary->getOperatorLoc());
      return;
    }
    // What a macro's body compares belongs to that macro, wherever the keyword is.
    const bool from_macro = !in_macro_body(anchor) && in_macro_body(simple->getExprLoc()) &&
                            token(simple->getExprLoc()).site != nullptr;
    const SiteScope site(
        site_, site_for(written->getSourceRange(), from_macro ? simple->getExprLoc() : anchor));
    const bool negation = written->IgnoreParenImpCasts() != simple;
    const SyntaxScope syntax(parent_,
                             negation ? add_syntax(*written->IgnoreParenImpCasts()) : parent_);
    operation(*simple, false);
    if (binary != nullptr && binary->isComparisonOp())
      token(binary->getExprLoc()).is_comparison = true;
    if (site_ != nullptr && !simple->isEvaluatable(context_)) {
      site_->conditions.push_back(describe(*simple));
    }
  }

  /// `only_read` says that nothing can change the object through this expression.
  void expression(const Expr* value, bool only_read = false) {
    if (value == nullptr) return;
    const auto* binary = dyn_cast<BinaryOperator>(value);
    if (binary != nullptr && binary->getOpcode() != BO_Cmp &&
        (binary->isLogicalOp() || binary->isComparisonOp())) {
      condition(binary, binary->getOperatorLoc());
    } else {
      operation(*value, only_read);
    }
  }

  void operation(const Expr& value, bool only_read) {
    const SyntaxScope syntax(parent_, add_syntax(value));
    claim(value.getExprLoc());
    if (site_ != nullptr) add_mentions(site_->mentions, value, context_, files_);
    if (isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, ConstantExpr>(value)) return;
    if (const auto* choice = dyn_cast<ConditionalOperator>(&value)) {
      condition(choice->getCond(), choice->getQuestionLoc());
      expression(choice->getTrueExpr(), only_read);
      expression(choice->getFalseExpr(), only_read);
    } else if (const auto* lambda = dyn_cast<LambdaExpr>(&value)) {
      for (const Expr* capture : lambda->capture_inits()) expression(capture);
    } else if (const auto* block = dyn_cast<StmtExpr>(&value)) {
      statement(block->getSubStmt());
    } else if (const auto* generic = dyn_cast<GenericSelectionExpr>(&value)) {
      expression(generic->getResultExpr());
    } else if (const auto* suspension = dyn_cast<CoroutineSuspendExpr>(&value)) {
      expression(suspension->getOperand());
    } else if (const auto* binary = dyn_cast<BinaryOperator>(&value);
               binary != nullptr && binary->isAssignmentOp()) {
      expression(binary->getRHS());
      expression(binary->getLHS());
    } else {
      const bool children_only_read = passes_only_read(value, only_read);
      for (const Stmt* child : value.children()) {
        expression(dyn_cast_or_null<Expr>(child), children_only_read);
      }
    }
    note_accesses(value, only_read);
  }

  static bool passes_only_read(const Expr& value, bool only_read) {
    if (const auto* cast = dyn_cast<CastExpr>(&value)) {
      const QualType type = cast->getType();
      return cast->getCastKind() == CK_LValueToRValue || only_read ||
             (type->isPointerType() ? type->getPointeeType() : type).isConstQualified();
    }
    return only_read && isa<ParenExpr, MemberExpr, ArraySubscriptExpr, UnaryOperator>(value);
  }

  void note_access(const Expr& written, SourceLocation location, bool reads, bool writes) {
    const Expr& object = *written.IgnoreParens();
    if (is_plain_local(&object)) return;
    const Operand operand{spell(object, context_), scalar_of(object.getType())};
    if (reads) token(location).memory_reads.push_back(operand);
    if (writes) token(location).memory_writes.push_back(operand);
  }

  void note_accesses(const Expr& value, bool only_read) {
    if (const auto* reference = dyn_cast<DeclRefExpr>(&value)) {
      if (site_ != nullptr && !only_read && !reference->getType().isConstQualified()) {
        site_->exposed.insert(reference->getDecl());
      }
    } else if (const auto* cast = dyn_cast<CastExpr>(&value)) {
      if (cast->getCastKind() != CK_LValueToRValue) return;
      note_access(*cast->getSubExpr(), cast->getSubExpr()->IgnoreParens()->getExprLoc(), true,
                  false);
    } else if (const auto* binary = dyn_cast<BinaryOperator>(&value)) {
      if (!binary->isAssignmentOp()) return;
      note_access(*binary->getLHS(), value.getExprLoc(), binary->isCompoundAssignmentOp(), true);
    } else if (const auto* unary = dyn_cast<UnaryOperator>(&value)) {
      if (unary->isIncrementDecrementOp()) {
        note_access(*unary->getSubExpr(), value.getExprLoc(), true, true);
      }
    } else if (const auto* field = dyn_cast<MemberExpr>(&value)) {
      // A reference is loaded before what it refers to.
      if (field->getMemberDecl()->getType()->isReferenceType()) {
        token(value.getExprLoc()).memory_reads.push_back({spell(value, context_), std::nullopt});
      }
    }
  }

  const ASTContext& context_;
  const SourceManager& sources_;
  ProjectFiles& files_;
  SourceMap map_;
  Token nowhere_;
  llvm::DenseMap<std::pair<SourceLocation, SourceLocation>, Site*> by_characters_;
  Site* site_ = nullptr;
  std::uint32_t parent_ = 0;
};

}  // namespace

SourceMap map_source(const clang::FunctionDecl& function, ProjectFiles& files) {
  SourceMap map = Mapper(function, files).take();
  for (Site& site : map.sites)
    site.syntax = std::min<std::size_t>(site.syntax, map.syntax.size() - 1);
  return map;
}

}  // namespace culprit::plugin
