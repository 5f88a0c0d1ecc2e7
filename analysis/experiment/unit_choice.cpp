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

/// The linker keeps the first copy of an inline function, so in C++ one unit that has it will do.
/// In C each unit has a copy of its own.
std::set<UnitKey> units_with(Laboratory& lab, const std::string& binary,
                             std::set<FunctionId> functions) {
  const auto is_wanted = [&](FunctionId id) { return functions.contains(id); };
  std::vector<std::tuple<double, std::string, UnitKey>> holders;
  for (const UnitKey key : lab.specimen.binaries.at(binary).units) {
    const Unit& unit = lab.rebuilder.unit(key);
    if (std::ranges::any_of(unit.functions, is_wanted) && lab.rebuilder.can_compile(key)) {
      // Where costs are only counted, its symbols tell a large unit from a small one.
      holders.emplace_back(
          lab.rebuilder.cost_of(key) + (static_cast<double>(unit.symbols.size()) / 100),
          unit.source, key);
    }
  }
  std::ranges::sort(holders);
  std::set<UnitKey> chosen;
  for (const auto& [cost, source, key] : holders) {
    const Unit& unit = lab.rebuilder.unit(key);
    if (std::ranges::none_of(unit.functions, is_wanted)) continue;
    chosen.insert(key);
    if (source.ends_with(".c")) continue;
    for (const FunctionId id : unit.functions) functions.erase(id);
  }
  return chosen;
}

}  // namespace

Cover choose_units(Laboratory& lab, const std::map<SourceLine, double>& values, double allowance) {
  struct Need {
    std::string file;
    double value = 0;
    std::set<FunctionId> functions;
    std::set<UnitKey> units;
    double cost = 1;
  };
  std::vector<Need> needs;
  for (const auto& [line, value] : values) {
    if (needs.empty() || needs.back().file != line.file) needs.push_back({.file = line.file});
    const LineFacts& facts = lab.suite.lines.at(line);
    needs.back().value += value;
    needs.back().functions.insert(facts.functions.begin(), facts.functions.end());
  }
  const std::set<std::string> binaries = screening_binaries(lab);
  for (Need& need : needs) {
    for (const std::string& binary : binaries)
      need.units.merge(units_with(lab, binary, need.functions));
    for (const UnitKey key : need.units) need.cost += lab.rebuilder.cost_of(key);
  }
  std::ranges::stable_sort(needs, std::greater(),
                           [](const Need& need) { return need.value / need.cost; });

  Cover cover;
  for (Need& need : needs) {
    double cost = 0;
    std::erase_if(need.units,
                  [&](UnitKey key) { return std::ranges::count(cover.units, key) > 0; });
    for (const UnitKey key : need.units) cost += lab.rebuilder.cost_of(key);
    if (cost > std::max(allowance, 0.0) && !cover.units.empty()) continue;
    allowance -= cost;
    cover.files.insert(need.file);
    cover.units.insert(cover.units.end(), need.units.begin(), need.units.end());
  }
  std::ranges::stable_sort(cover.units, std::greater(),
                           [&](UnitKey key) { return lab.rebuilder.cost_of(key); });
  return cover;
}

}  // namespace culprit::experiment
