// Changes of what a line uses but does not spell out. No switch at run time can stand for these.
#include <clang/AST/TypeLoc.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <fmt/format.h>

#include "analysis/instrument/proposer/workshop.h"

namespace culprit::proposer {
namespace {

using namespace clang;

void propose(Workshop& shop, const WantedLine& line, ChangeKind kind, const std::string& what,
             Span span, const std::vector<std::string>& options) {
  Change change{.kind = kind,
                .construct = definition_construct,
                .from = shop.file.text(span),
                .alternatives = static_cast<std::uint32_t>(options.size())};
  for (const std::string& text : options) {
    change.to = text;
    change.edits = {{span.begin, span.size(), text}};
    change.action = fmt::format("Changing {} from {} to {} (line {})", what, change.from, text,
                                shop.file.line_at(span.begin));
    if (text != change.from && text != "0") shop.propose(line, change, {});
    ++change.rank;
  }
}

/// Where the file spells a literal, be it in a macro's definition.
std::optional<Span> spelling_of(const IntegerLiteral& literal, const FileText& file) {
  const SourceManager& sources = file.context().getSourceManager();
  return file.span_of(SourceRange(sources.getSpellingLoc(literal.getLocation())));
}

const IntegerLiteral* first_literal(const Stmt* code) {
  if (code == nullptr || isa<IntegerLiteral>(code)) return cast_or_null<IntegerLiteral>(code);
  for (const Stmt* child : code->children()) {
    if (const IntegerLiteral* found = first_literal(child)) return found;
  }
  return nullptr;
}

void change_macro(Workshop& shop, const WantedLine& line, const Expr& use, std::int64_t value) {
  const auto* literal = dyn_cast<IntegerLiteral>(use.IgnoreParens());
  const auto span = literal != nullptr ? spelling_of(*literal, shop.file) : std::nullopt;
  const std::string name = shop.file.text(*shop.file.span_of(use));
  if (!span || shop.file.text(*span) == name || value > INT32_MAX) return;
  std::vector<std::string> options = {std::to_string(value + 1), std::to_string(value - 1)};
  for (const std::int64_t seen : line.compared) options.push_back(std::to_string(seen));
  propose(shop, line, ChangeKind::constant, name, *span, options);
}

void change_variable(Workshop& shop, const WantedLine& line, const VarDecl& variable) {
  if (variable.getTypeSourceInfo() == nullptr || isa<ParmVarDecl>(variable)) return;
  // If the declaration is a suspect, it is the one to speak for.
  const auto offset = shop.file.offset_of(variable.getLocation());
  const WantedLine* own = offset ? shop.line_numbered(shop.file.line_at(*offset)) : nullptr;
  const WantedLine& speaker = own != nullptr ? *own : line;
  TypeLoc type = variable.getTypeSourceInfo()->getTypeLoc();
  for (; const auto array = type.getAs<ConstantArrayTypeLoc>(); type = array.getElementLoc()) {
    const IntegerLiteral* size = first_literal(array.getSizeExpr());
    const auto span = size != nullptr ? spelling_of(*size, shop.file) : std::nullopt;
    if (!span) continue;
    const std::uint64_t count = size->getValue().getLimitedValue(INT32_MAX);
    propose(shop, speaker, ChangeKind::constant, "the size of " + variable.getNameAsString(), *span,
            {std::to_string(count + 1), std::to_string(count * 10), std::to_string(count * 100)});
  }
  const auto span =
      type.getAs<BuiltinTypeLoc>() ? shop.file.span_of(type.getSourceRange()) : std::nullopt;
  const std::string spelled = span ? shop.file.text(*span) : "";
  const char* wider = spelled == "int"                          ? "long long"
                      : spelled == "float"                      ? "double"
                      : spelled == "char" || spelled == "short" ? "int"
                                                                : nullptr;
  if (wider != nullptr && (spelled != "char" || !variable.getType()->isArrayType())) {
    propose(shop, speaker, ChangeKind::cast, "the type of " + variable.getNameAsString(), *span,
            {wider});
  }
}

}  // namespace

void change_definitions(Workshop& shop, const Site& site, const Expr& use, Duty duty) {
  const WantedLine& line = *shop.line_for(site.slot, shop.file.span_of(use)->begin);
  if (line.breadth != WantedLine::Breadth::wide) return;
  const auto* name = dyn_cast<DeclRefExpr>(&use);
  if (const auto value = constant_value(use, shop.file)) {
    // A macro that is a condition is a switch, and may be the one for the product's own checks.
    const bool is_switch =
        duty == Duty::condition || duty == Duty::part_of_condition || duty == Duty::other;
    if (!is_switch) change_macro(shop, line, use, *value);
  } else if (name != nullptr && isa<VarDecl>(name->getDecl())) {
    change_variable(shop, line, *cast<VarDecl>(name->getDecl()));
  }
}

}  // namespace culprit::proposer
