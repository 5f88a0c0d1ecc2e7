// Puts another constant, string, variable, member or function in place of one.
#include <clang/AST/DeclCXX.h>
#include <clang/AST/ExprCXX.h>
#include <fmt/format.h>

#include <algorithm>

#include "analysis/instrument/plugin/spelling.h"
#include "analysis/instrument/proposer/workshop.h"
#include "analysis/support/quoting.h"
#include "analysis/support/words.h"

namespace culprit::proposer {
namespace {

using namespace clang;
using Kind = Snippet::Kind;

bool is_plain_number(QualType type) {
  return type->isArithmeticType() && !type->isEnumeralType() && !type->isBooleanType();
}

std::string character_literal(std::int64_t value) {
  if (value == 0) return "'\\0'";
  const bool is_text = (value >= ' ' && value <= '~') || value == '\t' || value == '\n';
  return is_text ? fmt::format("{:?}", static_cast<char>(value)) : "";
}

std::string escaped(std::string_view text) { return replace_all(with_escapes(text), "%", "%%"); }

class Leaf {
 public:
  Leaf(Workshop& shop, const Site& site, const Expr& leaf, Span span, const WantedLine& line)
      : shop_(shop),
        site_(site),
        leaf_(leaf),
        span_(span),
        line_(line),
        text_(shop.file.text(span)) {}

  void change(Duty duty, bool is_written_to) {
    const auto* name = dyn_cast<DeclRefExpr>(&leaf_);
    const auto* member = dyn_cast<MemberExpr>(&leaf_);
    if (const auto value = constant_value(leaf_, shop_.file)) {
      change_constant(*value, duty);
    } else if (const auto* real = dyn_cast<FloatingLiteral>(&leaf_)) {
      change_real(real->getValueAsApproximateDouble());
    } else if (isa<clang::StringLiteral>(leaf_)) {
      if (text_.starts_with('"')) change_text();
    } else if (name != nullptr && isa<FunctionDecl>(name->getDecl())) {
      rename(ChangeKind::callee, *name->getDecl(), name->getLocation(), shop_.stock.callees());
    } else if (member != nullptr) {
      change_member(*member, is_written_to);
    } else if ((name != nullptr && isa<VarDecl>(name->getDecl())) ||
               isa<ArraySubscriptExpr>(leaf_)) {
      change_term(is_written_to,
                  name != nullptr ? by_breadth(line_, 3, 12) : by_breadth(line_, 1, 4),
                  duty == Duty::argument);
      if ((duty == Duty::argument || duty == Duty::result) && !is_written_to &&
          leaf_.getType()->isIntegerType() && is_plain_number(leaf_.getType()) &&
          by_breadth(line_, 0, 1) == 1) {
        options_ = {{"0"}, {"1"}};
        offer(ChangeKind::constant, span_);
      }
    }
  }

 private:
  void add(std::string text) {
    if (!text.empty() && text != text_ && !std::ranges::count(options_, text, &Option::text)) {
      options_.push_back({std::move(text)});
    }
  }

  void offer(ChangeKind kind, Span part) {
    constexpr std::size_t short_site = 50;
    Span shown = site_.span().size() <= short_site ? site_.span() : span_;
    if (shop_.file.all()[shown.end - 1] == ';') --shown.end;
    shop_.offer(
        site_,
        {.kind = kind, .construct = leaf_.getStmtClassName(), .from = plugin::terminal_of(leaf_)},
        part, shown, options_);
    options_.clear();
  }

  void add_number(std::int64_t value) {
    if (isa<CharacterLiteral>(leaf_) && text_.starts_with('\''))
      return add(character_literal(value));
    if (value < 0 && leaf_.getType()->isUnsignedIntegerType()) return;
    const std::string suffix = text_.substr(text_.find_last_not_of("uUlL") + 1);
    const bool is_hex = text_.starts_with("0x") && value >= 0;
    const std::string digits = is_hex ? fmt::format("{:#x}", value) : std::to_string(value);
    // After a minus, a negative number would make a decrement.
    const bool follows_sign =
        value < 0 && has_any("+-", {shop_.file.all().substr(span_.begin - 1, 1)});
    add(follows_sign ? "(" + digits + ")" : digits + (std::isdigit(text_[0]) != 0 ? suffix : ""));
  }

  void change_constant(std::int64_t value, Duty duty) {
    if (is_any(text_, {"true", "false", "TRUE", "FALSE"})) {
      add(text_ == "true"    ? "false"
          : text_ == "false" ? "true"
          : text_ == "TRUE"  ? "FALSE"
                             : "TRUE");
      return offer(ChangeKind::constant, span_);
    }
    const bool is_named = isalpha(text_[0]) != 0 || text_[0] == '_';
    const auto* name = dyn_cast<DeclRefExpr>(&leaf_);
    if (name != nullptr && isa<EnumConstantDecl>(name->getDecl())) {
      const auto siblings = cast<EnumDecl>(name->getDecl()->getDeclContext())->enumerators();
      rename(ChangeKind::constant, *name->getDecl(), name->getLocation(), siblings);
      if (leaf_.getType()->isEnumeralType()) return;
    }
    constexpr std::int64_t largest = INT32_MAX;
    if (std::abs(static_cast<double>(value)) > largest) return;
    const auto add_neighbours = [&] {
      for (const std::int64_t near : {value + 1, value - 1}) add_number(near);
    };
    // A character is seldom one off, unless it is a bound.
    if (!is_named && (duty == Duty::compared || !isa<CharacterLiteral>(leaf_))) add_neighbours();
    const auto fit = [&](const Snippet& other) {
      const bool is_alike = (other.text[0] == '\'') == (text_[0] == '\'') &&
                            !other.type->isEnumeralType() && !other.type->isBooleanType();
      return other.value == value || !is_alike ? 0
             : is_named                        ? 0.1 + likeness(text_, other.text)
                                               : 1;
    };
    for (const Snippet* other :
         shop_.stock.best(Kind::constant, site_.place, by_breadth(line_, 3, 10), fit)) {
      if (!other->text.starts_with('-')) add(other->text);
    }
    if (is_named && duty != Duty::operand && duty != Duty::other) {
      for (const char* sign : {"+", "-"}) add(shop_.style.binary(text_, sign, "1"));
    }
    for (const std::int64_t common : {0, 1}) add_number(common);
    if (!is_named) add_neighbours();
    for (const std::int64_t seen :
         duty == Duty::compared ? line_.compared : std::vector<std::int64_t>()) {
      for (const std::int64_t near : {seen, seen + 1, seen - 1}) add_number(near);
    }
    if (by_breadth(line_, 0, 1) == 1) {
      for (const std::int64_t far : {-value, value * 2, value / 2, value * 10, value / 10,
                                     value + 2, value - 2, std::int64_t{-1}}) {
        add_number(far);
      }
    }
    std::erase_if(options_,
                  [&](const Option& option) { return option.text == std::to_string(value); });
    offer(ChangeKind::constant, span_);
    if (duty != Duty::other) change_term(false, by_breadth(line_, 1, 5));
  }

  void change_real(double value) {
    for (const double other :
         {value + 1, value - 1, 0.0, value * 10, value / 10, value * 2, value / 2}) {
      if (other >= 0 && other != value) add(fmt::format("{:#}", other));
    }
    offer(ChangeKind::constant, span_);
    change_term(false, by_breadth(line_, 1, 4));
  }

  void change_text() {
    const std::string inner = text_.substr(1, text_.size() - 2);
    const auto add_text = [&](const std::string& text) { add('"' + text + '"'); };
    for (const auto& [actual, expected] : shop_.misprints) {
      const std::size_t at = inner.find(escaped(actual));
      if (at == std::string::npos) continue;
      add_text(std::string(inner).replace(at, escaped(actual).size(), escaped(expected)));
    }
    const bool ends_line = inner.ends_with("\\n");
    const std::string body = inner.substr(0, inner.size() - (ends_line ? 2 : 0));
    add_text(ends_line ? body : body + "\\n");
    add_text(body.ends_with(' ') ? body.substr(0, body.size() - 1) + inner.substr(body.size())
                                 : body + " " + inner.substr(body.size()));
    for (const auto& [one, other] :
         {std::pair("%d", "%lld"), {"%d", "%u"}, {"%f", "%lf"}, {"%ld", "%lld"}, {"%c", " %c"}}) {
      add_text(replace_all(inner, one, other));
      add_text(replace_all(inner, other, one));
    }
    const auto fit = [&](const Snippet& other) {
      // Another format would want other arguments.
      const bool is_alike = std::ranges::count(other.text, '%') == std::ranges::count(text_, '%');
      return other.home == site_.place.function && is_alike ? 0.2 + likeness(text_, other.text) : 0;
    };
    for (const Snippet* other :
         shop_.stock.best(Kind::text, site_.place, by_breadth(line_, 2, 6), fit)) {
      add(other->text);
    }
    offer(ChangeKind::text, span_);
  }

  void change_term(bool is_written_to, std::size_t most, bool may_take_address = false) {
    const QualType type = leaf_.getType();
    const auto is_pointed_to = [&](const Snippet& other) {
      return type->isPointerType() && other.is_assignable && !other.text.starts_with('*') &&
             !other.type->isCharType() &&
             ASTContext::hasSameUnqualifiedType(type->getPointeeType(), other.type);
    };
    const auto fit = [&](const Snippet& other) {
      if (other.text == text_ || (is_written_to && !other.is_assignable && !type->isArrayType()))
        return 0.0;
      const double alike = 1 + likeness(text_, other.text);
      if (ASTContext::hasSameUnqualifiedType(type, other.type)) return alike;
      if (may_take_address && is_pointed_to(other)) return alike;
      const bool converts = is_plain_number(type) && is_plain_number(other.type) &&
                            (type->isFloatingType() || other.type->isIntegerType());
      return converts ? alike / 2 : 0;
    };
    for (const Snippet* other : shop_.stock.best(Kind::term, site_.place, most, fit)) {
      const bool needs_group = other->text.starts_with('*') && is_written_to;
      add(is_pointed_to(*other) ? "&" + other->text
          : needs_group         ? "(" + other->text + ")"
                                : other->text);
    }
    offer(ChangeKind::variable, span_);
  }

  /// Tries the others of the same type, those with the likest names first.
  void rename(ChangeKind kind, const ValueDecl& own, SourceLocation location, const auto& others) {
    if (own.getIdentifier() == nullptr) return;
    const auto token = shop_.file.token_span(location, own.getName());
    if (!token) return;
    std::vector<std::pair<double, std::string>> scored;
    for (const auto* other : others) {
      const auto declared = shop_.file.offset_of(other->getCanonicalDecl()->getLocation());
      if (other->getIdentifier() != nullptr && other->getIdentifier() != own.getIdentifier() &&
          ASTContext::hasSameType(other->getType(), own.getType()) &&
          other->getAccess() <= std::max(own.getAccess(), AS_public) &&
          (other->isCXXClassMember() == own.isCXXClassMember()) &&
          (other->isCXXClassMember() || declared.value_or(0) < span_.begin)) {
        scored.emplace_back(-likeness(own.getName(), other->getName()), other->getName());
      }
    }
    std::ranges::sort(scored);
    scored.resize(std::min(scored.size(), by_breadth(line_, 3, 12)));
    for (auto& [score, name] : scored) add(std::move(name));
    offer(kind, *token);
  }

  void change_member(const MemberExpr& member, bool is_written_to) {
    const ValueDecl& own = *member.getMemberDecl();
    if (const auto* field = dyn_cast<FieldDecl>(&own)) {
      rename(ChangeKind::member, own, member.getMemberLoc(), field->getParent()->fields());
      change_term(is_written_to, by_breadth(line_, 1, 6));
    } else if (const auto* method = dyn_cast<CXXMethodDecl>(&own)) {
      rename(ChangeKind::callee, own, member.getMemberLoc(), method->getParent()->methods());
    }
  }

  Workshop& shop_;
  const Site& site_;
  const Expr& leaf_;
  Span span_;
  const WantedLine& line_;
  std::string text_;
  std::vector<Option> options_;
};

}  // namespace

void change_leaf(Workshop& shop, const Site& site, const Expr& leaf, Duty duty,
                 bool is_written_to) {
  const Span span = *shop.file.span_of(leaf);
  Leaf(shop, site, leaf, span, *shop.line_for(site.slot, span.begin)).change(duty, is_written_to);
}

}  // namespace culprit::proposer
