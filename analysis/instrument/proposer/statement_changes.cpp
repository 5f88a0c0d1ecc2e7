// Deletes, moves, guards and inserts statements. Most of this is for code that was left out.
#include <clang/AST/ExprCXX.h>
#include <fmt/format.h>

#include <algorithm>

#include "analysis/instrument/proposer/workshop.h"

namespace culprit::proposer {
namespace {

using namespace clang;
using Kind = Snippet::Kind;

/// A word for what a statement does, for Change::to.
std::string sort_of(const std::string& statement) {
  for (const char* keyword : {"return", "break", "continue", "goto", "throw", "if"}) {
    const std::string_view rest =
        std::string_view(statement).substr(std::min(statement.size(), std::strlen(keyword)));
    if (statement.starts_with(keyword) && !isAsciiIdentifierContinue(rest.front())) return keyword;
  }
  if (statement.ends_with("++;") || statement.ends_with("--;")) return "step";
  return statement.find('=') < statement.find('(') ? "assignment" : "call";
}

class Changer {
 public:
  Changer(Workshop& shop, const Layout& layout) : shop_(shop), file_(shop.file), layout_(layout) {}

  void change(const Site& site) {
    const WantedLine* line = shop_.line_for(site.slot, site.slot.offset);
    if (line == nullptr) return;
    const std::string text = file_.text(site.span());
    const Change base{.construct = site.code->getStmtClassName(), .from = shop_.quoted(text)};
    remove(site, *line, base);
    move(site, *line, base, text);
    if (isa<ReturnStmt, BreakStmt, ContinueStmt>(site.code)) change_exit(site, *line, base);
    // Around a body, a guard is the same as a narrower condition.
    if (!site.in_block) return;
    const std::vector<std::string> conditions = conditions_at(site.place, by_breadth(*line, 2, 28));
    for (std::uint32_t rank = 0; rank < conditions.size(); ++rank) {
      Change change = ranked(base, ChangeKind::guard, "around", rank, conditions.size());
      change.edits = {
          shop_.style.replacement(site.span(), shop_.style.guarded(conditions[rank], text))};
      change.action = fmt::format("Doing this only if {}", shop_.quoted(conditions[rank]));
      shop_.propose(*line, change, {{site.slot, fmt::format("if ({}) {}", conditions[rank], text)}},
                    Variant{site.slot, ";"});
    }
  }

  void fill(const Point& point) {
    const WantedLine* line = shop_.line_for(point);
    if (line == nullptr) return;
    const std::vector<std::string> exits = exits_at(point.place, by_breadth(*line, 2, 4));
    const std::vector<std::string> statements =
        statements_at(point.place, by_breadth(*line, 10, 64));
    if (point.ends_case)
      insert(point, *line, ranked({}, ChangeKind::borrowed, "break", 0, 1), {"break;"});
    for (std::uint32_t rank = 0; rank < statements.size(); ++rank) {
      const std::string& code = statements[rank];
      insert(point, *line, ranked({}, ChangeKind::borrowed, sort_of(code), rank, statements.size()),
             {code});
    }
    for (std::uint32_t rank = 0; rank < exits.size(); ++rank) {
      // Anywhere else, it would leave dead code behind it.
      if (point.next_line == 0) {
        insert(point, *line,
               ranked({}, ChangeKind::borrowed, sort_of(exits[rank]), rank, exits.size()),
               {exits[rank]});
      }
      Change change = ranked({}, ChangeKind::skipped, sort_of(exits[rank]), rank, exits.size());
      change.action = fmt::format("Leaving with {} {} this line", shop_.quoted(exits[rank]),
                                  side(point, *line));
      shop_.propose(*line, change, {variant_at(point, exits[rank])});
    }

    // Pairs of a condition and a consequence, likeliest of both first.
    const std::vector<std::string> conditions =
        conditions_at(point.place, by_breadth(*line, 2, 24));
    std::vector<std::string> consequences = exits;
    const std::size_t borrowed = std::min(statements.size(), by_breadth(*line, 0, 5));
    std::copy_if(statements.begin(), statements.begin() + borrowed,
                 std::back_inserter(consequences),
                 [](const std::string& code) { return sort_of(code) != "if"; });
    std::vector<std::pair<std::size_t, std::size_t>> pairs;
    for (std::size_t i = 0; i < conditions.size(); ++i) {
      for (std::size_t k = 0; k < consequences.size(); ++k) pairs.emplace_back(i, k);
    }
    std::ranges::stable_sort(pairs, {},
                             [](auto pair) { return (pair.first + 2) * (pair.second + 1); });
    pairs.resize(std::min(pairs.size(), by_breadth(*line, 6, 150)));
    for (std::uint32_t rank = 0; rank < pairs.size(); ++rank) {
      const std::string& code = consequences[pairs[rank].second];
      insert(point, *line, ranked({}, ChangeKind::guard, sort_of(code), rank, pairs.size()),
             shop_.style.guarded(conditions[pairs[rank].first], code), variant_at(point, code));
    }
  }

 private:
  static Change ranked(Change change, ChangeKind kind, std::string to, std::size_t rank,
                       std::size_t alternatives) {
    change.kind = kind;
    change.to = std::move(to);
    change.rank = rank;
    change.alternatives = alternatives;
    return change;
  }

  static const char* side(const Point& point, const WantedLine& line) {
    return line.line == point.next_line ? "before" : "after";
  }

  std::string body_text(const Point& point) const {
    return file_.text({point.slot.offset, point.slot.offset + point.slot.length});
  }

  Variant variant_at(const Point& point, const std::string& code) const {
    // The line break ends a comment that the body may have.
    if (point.kind == Point::Kind::after_body) return {point.slot, body_text(point) + "\n" + code};
    return {point.slot, code + " " + body_text(point)};
  }

  Edit edit_at(const Point& point, Lines lines) const {
    if (point.kind == Point::Kind::in_block)
      return shop_.style.insertion(point.slot.offset, point.model, lines);
    lines.insert(point.kind == Point::Kind::before_body ? lines.end() : lines.begin(),
                 body_text(point));
    return shop_.style.block({point.slot.offset, point.slot.offset + point.slot.length}, lines);
  }

  void insert(const Point& point, const WantedLine& line, Change change, const Lines& lines,
              std::optional<Variant> unconditional = {}) {
    const std::string code = *file_.on_one_line(fmt::format("{}\n", fmt::join(lines, "\n")));
    change.edits = {edit_at(point, lines)};
    change.action = fmt::format("Adding {} {} this line", shop_.quoted(code), side(point, line));
    shop_.propose(line, std::move(change), {variant_at(point, code)}, std::move(unconditional));
  }

  std::vector<std::string> conditions_at(const Place& place, std::size_t most) const {
    std::vector<std::string> conditions;
    for (Snippet& predicate : shop_.stock.predicates(place, most)) {
      conditions.push_back(std::move(predicate.text));
      conditions.push_back(std::move(predicate.negation));
    }
    return conditions;
  }

  std::vector<std::string> exits_at(const Place& place, std::size_t most) const {
    std::vector<std::string> exits;
    const auto add = [&](const std::string& code) {
      if (exits.size() < most && !llvm::is_contained(exits, code)) exits.push_back(code);
    };
    const QualType result = place.function->getReturnType();
    if (place.in_loop) add("continue;");
    if (place.in_loop || place.in_switch) add("break;");
    ++most;
    if (result->isVoidType()) add("return;");
    const auto is_own = [&](const Snippet& exit) {
      return exit.home == place.function ? 1.0 : 0.0;
    };
    for (const Snippet* exit : shop_.stock.best(Kind::exit, place, most, is_own)) add(exit->text);
    if (result->isBooleanType()) add("return false;");
    // Another type would change what is deduced.
    const auto* method = dyn_cast<CXXMethodDecl>(place.function);
    const bool is_deduced =
        place.function->getDeclaredReturnType()->getContainedAutoType() != nullptr ||
        (method != nullptr && method->getParent()->isLambda());
    if (is_deduced && !result->isSpecificBuiltinType(BuiltinType::Int)) return exits;
    if (result->isPointerType()) add("return " + shop_.style.null() + ";");
    if (result->isIntegerType() && !result->isEnumeralType() && !result->isBooleanType())
      add("return 0;");
    return exits;
  }

  /// The file's own statements take turns with resets, steps and copies of the terms at hand.
  std::vector<std::string> statements_at(const Place& place, std::size_t most) const {
    const auto can_be_set = [](const Snippet& term) {
      return term.is_assignable && term.type->isScalarType() && !term.type->isEnumeralType() ? 1.0
                                                                                             : 0.0;
    };
    const auto terms = shop_.stock.best(Kind::term, place, 1 + (most / 5), can_be_set);
    std::vector<std::string> made;
    std::vector<std::string> rarer;
    for (const Snippet* term : terms) {
      const auto set = [&](const std::string& value) {
        return shop_.style.binary(term->text, "=", value) + ";";
      };
      const std::string name = term->text.starts_with('*') ? "(" + term->text + ")" : term->text;
      if (term->type->isBooleanType()) {
        made.insert(made.end(), {set("false"), set("true")});
      } else {
        made.push_back(set(term->type->isPointerType() ? shop_.style.null() : "0"));
        if (term->type->isArithmeticType() ||
            (term->type->isPointerType() && term->type->getPointeeType()->isAnyCharacterType())) {
          (made.size() < 4 ? made : rarer).push_back(name + "++;");
          rarer.push_back(name + "--;");
        }
        if (term->type->isIntegerType()) rarer.push_back(set("1"));
      }
      const auto is_like = [&](const Snippet& other) {
        return other.text != term->text &&
                       ASTContext::hasSameUnqualifiedType(other.type, term->type)
                   ? 0.2 + likeness(other.text, term->text)
                   : 0;
      };
      for (const Snippet* other : shop_.stock.best(Kind::term, place, 1, is_like))
        rarer.push_back(set(other->text));
    }
    made.insert(made.end(), rarer.begin(), rarer.end());
    const auto own =
        shop_.stock.best(Kind::statement, place, most, [](const Snippet&) { return 1.0; });
    std::vector<std::string> chosen;
    for (std::size_t turn = 0; turn < most && chosen.size() < most; ++turn) {
      if (turn < own.size()) chosen.push_back(own[turn]->text);
      if (turn < made.size() && !llvm::is_contained(chosen, made[turn]))
        chosen.push_back(made[turn]);
    }
    return chosen;
  }

  void remove(const Site& site, const WantedLine& line, const Change& base) {
    // A function must not run off its end.
    if (isa<ReturnStmt>(site.code) && ends_function(site)) return;
    Change change = ranked(base, ChangeKind::deleted, "", 0, 1);
    change.edits = {site.in_block ? shop_.style.removal(site.span())
                                  : Edit{site.slot.offset, site.slot.length, "{}"}};
    change.action = "Deleting " + base.from;
    shop_.propose(line, change, {{site.slot, ";"}});
    change = ranked(base, ChangeKind::skipped, "", 0, 1);
    change.action = "Skipping " + base.from;
    shop_.propose(line, change, {{site.slot, ";"}});
  }

  static bool ends_function(const Site& site) {
    const auto* body = dyn_cast<CompoundStmt>(site.place.function->getBody());
    return body != nullptr && body->body_back() == site.code;
  }

  void change_exit(const Site& site, const WantedLine& line, const Change& base) {
    std::vector<Option> options;
    for (std::string& exit : exits_at(site.place, by_breadth(line, 2, 4))) {
      options.push_back({exit, sort_of(exit)});
    }
    Change change = ranked(base, ChangeKind::keyword, "", 0, 1);
    change.from = sort_of(file_.text(site.span()));
    shop_.offer(site, change, site.span(), site.span(), options);
  }

  void move(const Site& site, const WantedLine& line, const Change& base, const std::string& text) {
    if (!site.in_block || isa<ReturnStmt, GotoStmt>(site.code)) return;
    const std::vector<Point>& points = layout_.points;
    const std::ptrdiff_t after =
        std::ranges::upper_bound(points, site.slot.offset, {},
                                 [](const Point& point) { return point.slot.offset; }) -
        points.begin();
    const std::ptrdiff_t farthest = by_breadth(line, 2, 7);
    Change change = ranked(base, ChangeKind::moved, "", 0, 2 * farthest);
    // The two points beside the statement would leave it where it is.
    const std::ptrdiff_t first_after = isa<BreakStmt, ContinueStmt>(site.code) ? after : after + 1;
    for (std::ptrdiff_t distance = 0; distance < farthest; ++distance) {
      for (const std::ptrdiff_t index : {first_after + distance, after - 2 - distance}) {
        if (index < 0 || index >= std::ssize(points)) continue;
        const Point& point = points[index];
        if (!shop_.stock.can_move(*site.code, site.span(), point.place)) continue;
        change.to = index >= after ? "down" : "up";
        change.edits = {shop_.style.removal(site.span()), edit_at(point, {text})};
        change.action = fmt::format("Moving {} {} line {}", base.from,
                                    point.next_line != 0 ? "before" : "after",
                                    point.next_line != 0 ? point.next_line : point.previous_line);
        shop_.propose(line, change, {{site.slot, ";"}, variant_at(point, text)});
        ++change.rank;
      }
    }
  }

  Workshop& shop_;
  const FileText& file_;
  const Layout& layout_;
};

}  // namespace

void change_statements(Workshop& shop, const Layout& layout) {
  Changer changer(shop, layout);
  for (const Site& site : layout.sites) {
    if (site.slot.kind == Slot::Kind::statement) changer.change(site);
  }
  for (const Point& point : layout.points) changer.fill(point);
}

}  // namespace culprit::proposer
