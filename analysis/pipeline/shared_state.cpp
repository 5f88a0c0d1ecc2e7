#include "analysis/pipeline/shared_state.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <string_view>

#include "analysis/support/scanning.h"

namespace culprit {
namespace {

/// "table" in "*table[i].next".
std::string_view first_identifier(std::string_view text) {
  const auto begin = std::ranges::find_if(text, is_identifier_character);
  return {begin, std::find_if_not(begin, text.end(), is_identifier_character)};
}

/// The function is 0 unless it declares the variable, which may then be one of its statics.
using GlobalName = std::pair<FunctionId, std::string_view>;

std::optional<GlobalName> global_in(const Function& function, const Probe& probe) {
  const std::string_view name = first_identifier(probe.name);
  const auto is_own = [&](const Variable& variable) {
    return variable.kind != Variable::Kind::memory && variable.name == name;
  };
  const auto has = [&](std::string_view kind) {
    return std::ranges::any_of(function.syntax, [&](const Syntax& syntax) {
      return syntax.terminal == name && syntax.kind == kind;
    });
  };
  // A member is named by a MemberExpr, even where `this` is implied.
  if (name.empty() || std::ranges::any_of(function.variables, is_own) || !has("DeclRefExpr")) {
    return std::nullopt;
  }
  return GlobalName(has("VarDecl") ? function.id : 0, name);
}

}  // namespace

void SharedState::find_accesses() {
  accesses_.resize(catalog_.size());
  std::map<GlobalName, std::uint32_t> numbers;
  std::set<std::uint32_t> written;
  std::set<std::uint32_t> inherited;
  for (ObservationId id = 0; id < accesses_.size(); ++id) {
    const Observation& observation = catalog_[id];
    // Writers are forgotten when a case begins, so a value from an earlier case has none.
    if (!observation.key.empty()) continue;
    const Function* function = program_.find(observation.function);
    if (function == nullptr || observation.probe >= function->probes.size()) continue;
    const Probe& probe = function->probes[observation.probe];
    const bool writes = probe.kind == Probe::Kind::write;
    const bool inherits = probe.kind == Probe::Kind::read;
    const auto name = writes || inherits ? global_in(*function, probe) : std::nullopt;
    if (!name) continue;
    const std::uint32_t variable = numbers.try_emplace(*name, numbers.size() + 1).first->second;
    accesses_[id] = {variable, writes};
    (writes ? written : inherited).insert(variable);
    possible_ |= written.contains(variable) && inherited.contains(variable);
  }
}

std::vector<CaseNames> SharedState::groups(const std::vector<const TestResult*>& cases,
                                           const std::vector<FunctionId>& outside_cases) {
  if (accesses_.empty()) find_accesses();
  if (!possible_) return {};
  std::map<std::uint32_t, CaseNames> heirs;
  std::map<ObservationId, std::map<std::string_view, std::uint64_t>> writes;
  std::size_t traced = 0;
  for (const TestResult* result : cases) {
    if (!result->trace) continue;
    ++traced;
    for (const Visit& visit : unpack(*result->trace, accesses_.size()).visits) {
      const Access access = accesses_[visit.observation];
      if (access.writes) {
        writes[visit.observation][result->test.name] += visit.count;
      } else if (access.variable != 0) {
        heirs[access.variable].insert(result->test.name);
      }
    }
  }

  std::map<std::uint32_t, CaseNames> writers;
  for (const auto& [observation, counts] : writes) {
    const bool in_set_up =
        counts.size() == traced &&
        std::ranges::binary_search(outside_cases, catalog_[observation].function);
    const std::uint64_t by_set_up = in_set_up ? std::ranges::min(counts | std::views::values) : 0;
    for (const auto& [name, count] : counts) {
      if (count > by_set_up) writers[accesses_[observation].variable].emplace(name);
    }
  }
  std::vector<CaseNames> groups;
  for (auto& [variable, names] : writers) {
    if (heirs.contains(variable)) groups.emplace_back(std::move(names)).merge(heirs[variable]);
  }
  return groups;
}

CaseNames connected(CaseNames names, std::vector<CaseNames> groups) {
  const auto is_reached = [&](const CaseNames& group) {
    return std::ranges::any_of(group,
                               [&](const std::string& name) { return names.contains(name); });
  };
  for (auto next = groups.end();
       (next = std::ranges::find_if(groups, is_reached)) != groups.end();) {
    names.merge(*next);
    groups.erase(next);
  }
  return names;
}

}  // namespace culprit
