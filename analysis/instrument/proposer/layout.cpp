#include "analysis/instrument/proposer/layout.h"

#include <clang/AST/DeclCXX.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/SaveAndRestore.h>

namespace culprit::proposer {
namespace {

using namespace clang;

/// Its variants would repeat it, and a lambda has slots of its own.
bool can_be_repeated(const Stmt* code) {
  return code == nullptr || (!isa<LabelStmt, SwitchCase, LambdaExpr, CoroutineSuspendExpr>(code) &&
                             llvm::all_of(code->children(), can_be_repeated));
}

bool is_jump(const Stmt* code) {
  return isa_and_nonnull<ReturnStmt, BreakStmt, ContinueStmt, GotoStmt>(code);
}

const Stmt* labelled_by(const Stmt& code) {
  if (const auto* label = dyn_cast<SwitchCase>(&code)) return label->getSubStmt();
  if (const auto* label = dyn_cast<LabelStmt>(&code)) return label->getSubStmt();
  return nullptr;
}

class Walker {
 public:
  Walker(const FunctionDecl& function, const FileText& file) : file_(file) {
    place_.function = &function;
    place_.scope.assign(function.param_begin(), function.param_end());
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function)) {
      for (const CXXCtorInitializer* member : constructor->inits()) {
        if (member->isWritten())
          initialiser(member->getInit(), line_of(member->getSourceLocation()));
      }
    }
    if (isa<CompoundStmt, CXXTryStmt>(function.getBody())) statement(function.getBody(), false);
  }

  Layout take() { return std::move(layout_); }

 private:
  std::uint32_t line_of(SourceLocation location) const {
    const auto offset = file_.offset_of(location);
    return offset ? file_.line_at(*offset) : 0;
  }

  Place place_at(std::uint32_t offset) const {
    Place place = place_;
    place.offset = offset;
    return place;
  }

  Site* add_site(Slot::Kind kind, const Stmt& code, std::optional<Span> span) {
    if (!span || !can_be_repeated(&code) || !file_.on_one_line(file_.text(*span))) return nullptr;
    const Slot slot{span->begin,
                    kind,
                    span->size(),
                    "",
                    file_.line_at(span->begin),
                    file_.line_at(span->end - 1)};
    return &layout_.sites.emplace_back(Site{slot, place_at(span->begin), &code});
  }

  /// Whether all of it comes from one use of a macro.
  bool is_one_macro(const Stmt& code) const {
    const SourceManager& sources = file_.context().getSourceManager();
    return code.getBeginLoc().isMacroID() &&
           sources.getExpansionLoc(code.getBeginLoc()) == sources.getExpansionLoc(code.getEndLoc());
  }

  Site* value(const Expr* code, std::string type = "") {
    if (code == nullptr) return nullptr;
    const Expr& written = as_written(*code);
    const auto span = file_.span_of(written);
    // An array would decay, and in C++ a 0 would be a null pointer no longer.
    if (written.getType()->isArrayType() || written.getType()->isFunctionType() ||
        (code->getType()->isPointerType() && written.getType()->isIntegerType())) {
      return nullptr;
    }
    Site* site = add_site(Slot::Kind::value, *code, span);
    if (site == nullptr) return nullptr;
    if (type.empty() && written.getType()->isArithmeticType() && code->isPRValue()) {
      type = "__typeof__(" + std::string(written.refersToBitField() ? "+" : "") +
             *file_.on_one_line(file_.text(*span)) + ")";
    }
    site->slot.type = std::move(type);
    return site;
  }

  void initialiser(const Expr* code, std::uint32_t line, const VarDecl* variable = nullptr) {
    if (code == nullptr || isa<CXXDefaultArgExpr, ImplicitValueInitExpr>(code)) return;
    const Expr* bare = code->IgnoreImplicit();
    const auto* construction = dyn_cast<CXXConstructExpr>(bare);
    if (const auto* list = dyn_cast<InitListExpr>(bare)) {
      const InitListExpr* written = list->isSemanticForm() && list->getSyntacticForm() != nullptr
                                        ? list->getSyntacticForm()
                                        : list;
      for (const Expr* part : written->inits()) initialiser(part, line);
    } else if (construction != nullptr && construction->getParenOrBraceRange().isValid() &&
               !isa<CXXTemporaryObjectExpr>(construction)) {
      for (const Expr* argument : construction->arguments()) initialiser(argument, line);
    } else if (!isa<DesignatedInitExpr, CXXStdInitializerListExpr>(bare) &&
               (construction == nullptr || construction->getNumArgs() > 0)) {
      const bool names_type = variable != nullptr && variable->getType()->isArithmeticType() &&
                              variable->getType()->getContainedAutoType() == nullptr;
      Site* site = value(code, names_type ? "__typeof__(" + variable->getNameAsString() + ")" : "");
      if (site != nullptr && line != 0)
        site->slot.first_line = std::min(line, site->slot.first_line);
    }
  }

  void declarations(const DeclStmt& group) {
    for (const Decl* declared : group.decls()) {
      const auto* variable = dyn_cast<VarDecl>(declared);
      if (variable == nullptr) continue;
      // In C, that of a static variable must be a constant.
      const bool runs = variable->hasLocalStorage() || file_.context().getLangOpts().CPlusPlus;
      if (runs && !variable->isConstexpr() && !variable->isImplicit() &&
          !variable->getLocation().isMacroID()) {
        initialiser(variable->getInit(), line_of(variable->getLocation()), variable);
      }
      place_.scope.push_back(variable);
    }
  }

  /// The clauses of a `for`, and what `if` and `switch` may have before their condition.
  void clause(const Stmt* code) {
    if (const auto* group = dyn_cast_or_null<DeclStmt>(code)) return declarations(*group);
    value(dyn_cast_or_null<Expr>(code), "void");
  }

  void condition(const auto& owner, bool in_block) {
    if constexpr (requires { owner.getConditionVariableDeclStmt(); }) {
      if (const DeclStmt* group = owner.getConditionVariableDeclStmt()) return declarations(*group);
    }
    const Expr* code = owner.getCond();
    if (code == nullptr || owner.getBeginLoc().isMacroID()) return;
    Site* site = isa<SwitchStmt>(owner)
                     ? value(code)
                     : add_site(Slot::Kind::condition, *code, file_.span_of(*code));
    if (site == nullptr) return;
    site->owner = &owner;
    site->in_block = in_block;
  }

  void loop_body(const Stmt* body) {
    const llvm::SaveAndRestore in_loop(place_.in_loop, true);
    statement(body, false);
  }

  void simple(const Stmt& code, bool in_block) {
    const auto span = file_.statement_span(code);
    if (span && is_assertion(*span, file_)) return;
    Site* site = add_site(Slot::Kind::statement, code, span);
    if (site == nullptr) return;
    site->in_block = in_block;
    if (in_block) return;
    const std::uint32_t line = site->slot.first_line;
    layout_.points.push_back({Point::Kind::before_body, site->slot, site->place, 0, line, 0});
    if (is_jump(&code)) return;
    layout_.points.push_back(
        {Point::Kind::after_body, site->slot, place_at(span->end), 0, 0, line});
  }

  void add_point(SourceLocation before, const Stmt* previous, const Stmt* next) {
    const auto offset = file_.offset_of(before);
    const bool is_label = next != nullptr && labelled_by(*next) != nullptr;
    const Stmt* model = previous != nullptr && (next == nullptr || is_label) ? previous : next;
    // Within a macro that expands to several statements, only the start is in the file.
    const bool is_inside = previous != nullptr && file_.offset_of(previous->getEndLoc()) >= offset;
    if (!offset || model == nullptr || is_jump(previous) || is_inside ||
        (is_label && previous == nullptr)) {
      return;
    }
    const std::uint32_t next_line = next != nullptr && !is_label ? line_of(before) : 0;
    const std::uint32_t previous_line = previous != nullptr ? line_of(previous->getBeginLoc()) : 0;
    const Slot slot{.offset = *offset,
                    .first_line = previous_line != 0 ? previous_line : next_line,
                    .last_line = next_line != 0 ? line_of(next->getEndLoc()) : line_of(before)};
    layout_.points.push_back({Point::Kind::in_block, slot, place_at(*offset),
                              file_.offset_of(model->getBeginLoc()).value_or(*offset), next_line,
                              previous_line, isa_and_nonnull<SwitchCase>(next)});
  }

  void block(const CompoundStmt& code) {
    const Stmt* previous = nullptr;
    for (const Stmt* next : code.body()) {
      for (; labelled_by(*next) != nullptr; next = labelled_by(*next)) {
        add_point(next->getBeginLoc(), std::exchange(previous, nullptr), next);
      }
      if (isa<NullStmt>(next)) continue;
      add_point(next->getBeginLoc(), std::exchange(previous, next), next);
      statement(next, true);
    }
    add_point(code.getRBracLoc(), previous, nullptr);
  }

  void statement(const Stmt* code, bool in_block) {
    if (code == nullptr || isa<NullStmt, AsmStmt, CoreturnStmt>(code)) return;
    if (const auto* group = dyn_cast<DeclStmt>(code)) return declarations(*group);
    if (isa<Expr>(code) || is_jump(code) || is_one_macro(*code)) return simple(*code, in_block);

    const std::size_t variables = place_.scope.size();
    if (const auto* body = dyn_cast<CompoundStmt>(code)) {
      if (!body->getLBracLoc().isMacroID() && !body->getRBracLoc().isMacroID()) block(*body);
    } else if (const auto* choice = dyn_cast<IfStmt>(code)) {
      clause(choice->getInit());
      if (!choice->isConstexpr() && !choice->isConsteval()) condition(*choice, in_block);
      statement(choice->getThen(), false);
      statement(choice->getElse(), false);
    } else if (const auto* loop = dyn_cast<WhileStmt>(code)) {
      condition(*loop, in_block);
      loop_body(loop->getBody());
    } else if (const auto* loop = dyn_cast<DoStmt>(code)) {
      loop_body(loop->getBody());
      condition(*loop, in_block);
    } else if (const auto* loop = dyn_cast<ForStmt>(code)) {
      clause(loop->getInit());
      condition(*loop, in_block);
      clause(loop->getInc());
      loop_body(loop->getBody());
    } else if (const auto* loop = dyn_cast<CXXForRangeStmt>(code)) {
      place_.scope.push_back(loop->getLoopVariable());
      loop_body(loop->getBody());
    } else if (const auto* choice = dyn_cast<SwitchStmt>(code)) {
      clause(choice->getInit());
      condition(*choice, in_block);
      const llvm::SaveAndRestore in_switch(place_.in_switch, true);
      statement(choice->getBody(), false);
    } else if (const Stmt* labelled = labelled_by(*code)) {
      statement(labelled, false);
    } else {
      for (const Stmt* child : code->children()) statement(child, false);
    }
    place_.scope.resize(variables);
  }

  const FileText& file_;
  Place place_;
  Layout layout_;
};

}  // namespace

Layout lay_out(const FunctionDecl& function, const FileText& file) {
  return Walker(function, file).take();
}

}  // namespace culprit::proposer
