#include "analysis/experiment/unit_choice.h"

#include <algorithm>

namespace culprit::experiment {
namespace {

/// The linker keeps the first copy of an inline function, so in C++ one unit that has it will do.
/// In C each unit has a copy of its own.
std::set<UnitKey> units_with(Laboratory& lab, std::set<FunctionId> functions,
                             const std::vector<UnitKey>& candidates) {
  std::set<UnitKey> chosen;
  for (const UnitKey key : candidates) {
    const Unit& unit = lab.rebuilder.unit(key);
    if (std::ranges::none_of(unit.functions, [&](FunctionId id) { return functions.contains(id); }))
      continue;
    chosen.insert(key);
    if (unit.source.ends_with(".c")) continue;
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
  Tests failing;
  for (const auto& [line, value] : values) {
    if (needs.empty() || needs.back().file != line.file) needs.push_back({.file = line.file});
    const LineFacts& facts = lab.suite.lines.at(line);
    needs.back().value += value;
    needs.back().functions.insert(facts.functions.begin(), facts.functions.end());
  }
  for (const Tests& group : lab.suite.groups)
    failing.insert(failing.end(), group.begin(), group.end());
  const std::set<std::string> binaries = lab.binaries_of(failing);

  for (Need& need : needs) {
    std::vector<std::tuple<double, std::string, UnitKey>> readers;
    for (const auto& [key, unit] : lab.specimen.evidence.program.units) {
      if (std::ranges::count(unit.files, need.file, &SourceFile::path) > 0 &&
          std::ranges::any_of(binaries,
                              [&](const auto& binary) { return lab.has_unit(binary, key); }) &&
          lab.rebuilder.can_compile(key)) {
        // Test units are slow to compile, whatever a count may say.
        readers.emplace_back(
            lab.rebuilder.cost_of(key) + static_cast<double>(unit.symbols.size()) / 100,
            unit.source, key);
      }
    }
    std::ranges::sort(readers);
    std::vector<UnitKey> candidates;
    for (const auto& [cost, source, key] : readers) candidates.push_back(key);
    need.units = units_with(lab, need.functions, candidates);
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
