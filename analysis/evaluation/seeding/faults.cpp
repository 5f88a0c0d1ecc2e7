#include "analysis/evaluation/seeding/faults.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "analysis/support/words.h"

namespace culprit::evaluation {
namespace {

/// Slips that people make.
const std::map<std::string_view, std::vector<std::string_view>> wrong_operators = {
    {"<", {"<=", ">"}},   {"<=", {"<", "=="}}, {">", {">=", "<"}}, {">=", {">", "=="}},
    {"==", {"!=", ">="}}, {"!=", {"==", ">"}}, {"+", {"-"}},       {"-", {"+"}},
    {"*", {"+", "/"}},    {"/", {"*", "%"}},   {"%", {"/"}},       {"&", {"|"}},
    {"|", {"&"}},         {"^", {"|"}},        {"<<", {">>"}},     {">>", {"<<"}},
    {"+=", {"-=", "="}},  {"-=", {"+=", "="}}, {"*=", {"+="}},     {"/=", {"*="}},
    {"|=", {"&=", "="}},  {"&=", {"|="}},      {"++", {"--"}},     {"--", {"++"}}};

/// A variable that was used this few lines above is probably still in scope.
constexpr std::uint32_t nearby_lines = 12;

bool is_logical(std::string_view token) { return is_any(token, {"&&", "||"}); }

class Proposer {
 public:
  Proposer(const std::vector<Site>& sites, Chance& chance) : sites_(sites), chance_(chance) {
    for (const Site& site : sites) ++sites_on_line_[{site.file, site.line()}];
    for (const Site& site : sites) {
      if (!site.reached) continue;
      for (std::size_t i = 0; i < site.tokens.size(); ++i) {
        change_operator(site, i);
        change_constant(site, site.tokens[i]);
        change_variable(site, i);
      }
      if (!site.is_one_line()) continue;
      change_condition(site);
      delete_statement(site);
    }
  }

  std::vector<Fault> in_turns(std::size_t most) {
    for (auto& [kind, faults] : by_kind_) chance_.shuffle(faults);
    std::vector<Fault> chosen;
    while (chosen.size() < most && !by_kind_.empty()) {
      std::set<std::vector<SourceLine>> taken;
      std::map<std::string, std::vector<Fault>> put_off;
      while (chosen.size() < most && !by_kind_.empty()) {
        for (auto& [kind, faults] : by_kind_) {
          for (bool found = false; !found && !faults.empty(); faults.pop_back()) {
            found = taken.insert(faults.back().lines).second;
            (found ? chosen : put_off[kind]).push_back(std::move(faults.back()));
          }
        }
        std::erase_if(by_kind_, [](const auto& entry) { return entry.second.empty(); });
      }
      by_kind_ = std::move(put_off);
    }
    chosen.resize(std::min(most, chosen.size()));
    return chosen;
  }

 private:
  void add(const char* kind, const FileEdit& edit, std::vector<SourceLine> lines) {
    // A condition's tokens are also those of the statement around it.
    if (!edited_.insert({edit.file, {edit.edit.offset, edit.edit.length, kind}}).second) return;
    by_kind_[kind].push_back({kind, edit, std::move(lines)});
  }

  void replace(const char* kind, const Site& site, std::string_view part, std::string_view text) {
    const auto breaks =
        std::count(site.text.begin(), std::max(site.text.begin(), part.begin()), '\n');
    add(kind, edit_of(site, part, std::string(text)),
        {{site.file, site.line() + static_cast<std::uint32_t>(breaks)}});
  }

  void change_operator(const Site& site, std::size_t index) {
    const std::string_view token = site.tokens[index];
    const auto wrong = wrong_operators.find(token);
    if (wrong == wrong_operators.end()) return;
    const bool is_step = is_any(token, {"++", "--"});
    const std::string_view previous = index > 0 ? site.tokens[index - 1] : "return";
    const bool follows_operand =
        previous != "return" && (std::isalnum(static_cast<unsigned char>(previous.back())) != 0 ||
                                 ends_with_any(previous, {"_", ")", "]", "'"}));
    // The tree tells an operator from a template's bracket or a declaration's star.
    const bool in_tree = std::ranges::any_of(site.syntax(), [&](const Syntax& construct) {
      return construct.terminal == token && (is_step || construct.kind != "UnaryOperator");
    });
    if (in_tree && (is_step || follows_operand)) {
      replace("operator", site, token, chance_.pick(wrong->second));
    }
  }

  void change_constant(const Site& site, std::string_view token) {
    if (is_any(token, {"true", "false"})) {
      replace("constant", site, token, token == "true" ? "false" : "true");
      return;
    }
    const bool is_hex = token.starts_with("0x");
    std::uint32_t value = 0;
    const auto [suffix, error] =
        std::from_chars(token.begin() + (is_hex ? 2 : 0), token.end(), value, is_hex ? 16 : 10);
    if (error != std::errc() || !trim({suffix, token.end()}, "uUlL").empty()) return;
    const std::uint64_t wrong = value == 0 || chance_.below(2) == 0 ? value + 1ULL : value - 1;
    replace("constant", site, {token.begin(), suffix},
            is_hex ? fmt::format("{:#x}", wrong) : std::to_string(wrong));
  }

  static bool is_variable(const Site& site, const Capture& capture) {
    return capture.type != Scalar::pointer &&
           std::ranges::any_of(site.function->variables, [&](const Variable& variable) {
             return variable.kind != Variable::Kind::memory && variable.name == capture.name;
           });
  }

  void change_variable(const Site& site, std::size_t index) {
    const std::string_view token = site.tokens[index];
    const auto used = std::ranges::find_if(site.captures, [&](const Capture& capture) {
      return capture.kind == Capture::Kind::operand && capture.name == token;
    });
    if (used == site.captures.end() || !is_variable(site, *used)) return;
    if (index > 0 && is_any(site.tokens[index - 1], {".", "->", "::"})) return;
    std::vector<std::string_view> others;
    for (std::size_t i = &site - sites_.data() + 1; i-- > 0;) {
      const Site& earlier = sites_[i];
      if (earlier.function != site.function || earlier.line() + nearby_lines < site.line()) break;
      for (const Capture& other : earlier.captures) {
        const bool is_set_here = &earlier == &site && other.kind != Capture::Kind::operand;
        if (other.name != token && other.type == used->type && !is_set_here &&
            is_variable(site, other)) {
          others.push_back(other.name);
        }
      }
    }
    if (!others.empty()) replace("variable", site, token, chance_.pick(others));
  }

  void change_condition(const Site& site) {
    if (!site.is_condition()) return;
    const bool is_negation = site.tokens[0] == "!" && site.syntax()[0].terminal == "!";
    replace("negated", site, site.text,
            is_negation ? std::string(site.text.substr(1)) : fmt::format("!({})", site.text));
    const std::string_view before = site.token_before();
    const std::string_view after = site.token_after();
    if (is_logical(after)) replace("operator", site, after, after == "&&" ? "||" : "&&");
    if (sites_on_line_.at({site.file, site.line()}) < 2) return;
    if (is_logical(after)) {
      replace("dropped", site, joined(site.text, after), "");
    } else if (is_logical(before)) {
      replace("dropped", site, joined(before, site.text), "");
    }
  }

  void delete_statement(const Site& site) {
    const std::string& kind = site.syntax()[0].kind;
    if (!site.is_whole_statement() || is_any(kind, {"VarDecl", "ReturnStmt"})) return;
    const auto line = sites_on_line_.find({site.file, site.line()});
    std::vector<SourceLine> lines;
    const auto add_if_in_function = [&](const SourceLine& place) {
      const auto& [begin, end] = site.function->range;
      if (place.file == site.file && place.line >= begin.line && place.line <= end.line) {
        lines.push_back(place);
      }
    };
    if (line->second > 1) {
      lines = {line->first};
    } else {
      if (line != sites_on_line_.begin()) add_if_in_function(std::prev(line)->first);
      if (std::next(line) != sites_on_line_.end()) add_if_in_function(std::next(line)->first);
    }
    if (lines.empty()) return;
    // The semicolon stays where an `if` or a label needs a statement.
    const bool in_block =
        ends_with_any(trim({site.source.begin(), site.text.begin()}), {";", "{", "}"});
    add("deleted", edit_of(site, in_block ? joined(site.text, site.token_after()) : site.text, ""),
        std::move(lines));
  }

  const std::vector<Site>& sites_;
  Chance& chance_;
  std::map<SourceLine, unsigned> sites_on_line_;
  std::set<FileEdit> edited_;
  std::map<std::string, std::vector<Fault>> by_kind_;
};

}  // namespace

std::vector<Fault> propose_faults(const std::vector<Site>& sites, std::size_t most,
                                  Chance& chance) {
  return Proposer(sites, chance).in_turns(most);
}

}  // namespace culprit::evaluation
