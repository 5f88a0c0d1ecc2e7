#include "analysis/experiment/unit_choice.h"

#include <algorithm>

namespace culprit::experiment {
namespace {

/// Those of the programs that most of each group's tests run. A fix cures all tests, so one program
/// is enough to find it, and in a library of headers each costs a compilation.
std::set<std::string> screening_binaries(const Laboratory& lab) {
  std::set<std::string> binaries;
  for (const Tests& group : lab.suite.groups) {
    std::map<std::vector<std::string>, Tests> by_binaries;
    for (const TestId test : group)
      by_binaries[lab.suite.tests[test].result->binaries].push_back(test);
    const auto most = std::ranges::max_element(
        by_binaries, {}, [](const auto& entry) { return entry.second.size(); });
    if (most != by_binaries.end()) binaries.merge(lab.binaries_of(most->second));
  }
  return binaries;
}

/// One body of a function. The linker keeps a binary's first copy of an inline function, so in C++
/// any unit that has it will do. In C each unit has a copy of its own.
struct Body {
  std::vector<UnitKey> holders;
  double value = 0;
};

std::vector<Body> bodies_of(Laboratory& lab, const std::map<FunctionId, double>& values,
                            std::map<FunctionId, std::set<UnitKey>>& holders) {
  std::map<std::tuple<FunctionId, std::string, UnitKey>, Body> found;
  std::map<FunctionId, double> copies;
  for (const std::string& binary : screening_binaries(lab)) {
    for (const UnitKey key : lab.specimen.binaries.at(binary).units) {
      const Unit& unit = lab.rebuilder.unit(key);
      for (const FunctionId id : unit.functions) {
        if (!values.contains(id) || !lab.rebuilder.can_compile(key)) continue;
        Body& body = found[{id, binary, unit.source.ends_with(".c") ? key : 0}];
        copies[id] += body.holders.empty() ? 1 : 0;
        body.holders.push_back(key);
        holders[id].insert(key);
      }
    }
  }
  std::vector<Body> bodies;
  for (auto& [key, body] : found) {
    body.value = values.at(std::get<0>(key)) / copies[std::get<0>(key)];
    bodies.push_back(std::move(body));
  }
  return bodies;
}

}  // namespace

Cover choose_units(Laboratory& lab, const std::map<SourceLine, double>& values, double allowance) {
  std::map<FunctionId, double> function_values;
  for (const auto& [line, value] : values) {
    const std::set<FunctionId>& functions = lab.suite.lines.at(line).functions;
    for (const FunctionId id : functions)
      function_values[id] += value / static_cast<double>(functions.size());
  }
  std::map<FunctionId, std::set<UnitKey>> holders;
  std::vector<Body> bodies = bodies_of(lab, function_values, holders);

  Cover cover;
  const auto cost_of = [&](UnitKey key) { return lab.rebuilder.cost_of(key); };
  for (;;) {
    // The first may cost more, but not so much that no time would be left to use it.
    const double most = cover.units.empty() ? 2 * allowance : allowance;
    std::map<UnitKey, double> yields;
    for (const Body& body : bodies) {
      for (const UnitKey key : body.holders) yields[key] += body.value / (1 + cost_of(key));
    }
    const auto best = std::ranges::max_element(yields, {}, [&](const auto& entry) {
      return std::pair(cost_of(entry.first) <= most, entry.second);
    });
    if (best == yields.end() || (!cover.units.empty() && cost_of(best->first) > most)) break;
    cover.units.push_back(best->first);
    allowance -= cost_of(best->first);
    std::erase_if(bodies, [&](const Body& body) {
      return std::ranges::count(body.holders, best->first) > 0;
    });
  }

  for (const auto& [line, value] : values) {
    std::set<UnitKey> own;
    for (const FunctionId id : lab.suite.lines.at(line).functions)
      own.insert(holders[id].begin(), holders[id].end());
    if (own.empty() || std::ranges::find_first_of(own, cover.units) != own.end())
      cover.lines.insert(line);
  }
  std::ranges::stable_sort(cover.units, std::greater(), cost_of);
  return cover;
}

}  // namespace culprit::experiment
