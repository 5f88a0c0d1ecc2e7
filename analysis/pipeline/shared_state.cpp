#include "analysis/pipeline/shared_state.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <string_view>

namespace culprit {
namespace {

/// "table" in "*table[i].next".
std::string_view first_identifier(std::string_view text) {
  const auto is_letter = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c > 127;
  };
  const auto begin = std::ranges::find_if(text, is_letter);
  return {begin, std::find_if_not(begin, text.end(), is_letter)};
}

bool is_global(const Function& function, std::string_view name) {
  const auto is_own = [&](const Variable& variable) {
    return variable.kind != Variable::Kind::memory && variable.name == name;
  };
  // A member is named by a MemberExpr, even where `this` is implied.
  const auto refers = [&](const Syntax& syntax) {
    return syntax.terminal == name && syntax.kind == "DeclRefExpr";
  };
  return std::ranges::none_of(function.variables, is_own) &&
         std::ranges::any_of(function.syntax, refers);
}

}  // namespace

SharedState::SharedState(const Program& program, const Catalog& catalog)
    : accesses_(catalog.size()) {
  std::map<std::string_view, std::uint32_t> numbers;
  std::set<std::uint32_t> written;
  std::set<std::uint32_t> inherited;
  for (ObservationId id = 0; id < accesses_.size(); ++id) {
    const Observation& observation = catalog[id];
    const Function* function = program.find(observation.function);
    if (function == nullptr || observation.probe >= function->probes.size()) continue;
    const Probe& probe = function->probes[observation.probe];
    const bool writes = probe.kind == Probe::Kind::write;
    // Writers are forgotten when a case begins, so a value from an earlier case has none.
    const bool inherits = probe.kind == Probe::Kind::read && observation.key.empty();
    const std::string_view name = first_identifier(probe.name);
    if (!(writes || inherits) || !is_global(*function, name)) continue;
    const std::uint32_t variable = numbers.try_emplace(name, numbers.size() + 1).first->second;
    accesses_[id] = {variable, writes};
    (writes ? written : inherited).insert(variable);
    possible_ |= written.contains(variable) && inherited.contains(variable);
  }
}

std::set<std::string> SharedState::entangled(const std::vector<const TestResult*>& cases) const {
  if (!possible_) return {};
  struct Users {
    std::set<std::string_view> writers;
    std::set<std::string_view> heirs;
  };
  std::map<std::uint32_t, Users> variables;
  for (const TestResult* result : cases) {
    if (!result->trace) continue;
    for (const Visit& visit : unpack(*result->trace, accesses_.size()).visits) {
      const auto [variable, writes] = accesses_[visit.observation];
      if (variable == 0) continue;
      (writes ? variables[variable].writers : variables[variable].heirs).insert(result->test.name);
    }
  }
  std::set<std::string> names;
  for (auto& [variable, users] : variables) {
    if (users.writers.empty() || users.heirs.empty()) continue;
    users.writers.merge(users.heirs);
    if (users.writers.size() == 1) continue;
    for (const std::string_view name : users.writers) names.emplace(name);
  }
  return names;
}

}  // namespace culprit
