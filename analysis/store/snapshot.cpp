#include "analysis/store/snapshot.h"

namespace culprit {
namespace {

constexpr std::uint32_t most_absences = 100;

bool is_green(const TestResult& result) {
  return result.test.verdict == Verdict::passed && result.trace;
}

}  // namespace

std::vector<TestResult> take_shown_results(Snapshot& snapshot) {
  std::vector<TestResult> results;
  for (auto& [name, kept] : snapshot.tests) {
    if (!kept.hidden) results.push_back(std::move(kept.result));
  }
  snapshot.tests.clear();
  return results;
}

Program tested_program(const Snapshot& snapshot) {
  std::set<std::string> ran;
  for (const auto& [name, kept] : snapshot.tests) {
    if (!kept.hidden) ran.insert(kept.result.binaries.begin(), kept.result.binaries.end());
  }
  Program program;
  for (const auto& [name, binary] : snapshot.manifest.binaries) {
    if (ran.contains(name)) copy_units(snapshot.program, binary.units, program);
  }
  return program;
}

History history_of(const Snapshot& snapshot, const Program& tested, const Catalog& catalog) {
  History history;
  if (!snapshot.manifest.uses_history) return history;
  for (const auto& [name, kept] : snapshot.tests) {
    const auto green = snapshot.green.find(name);
    // Whether a disputed test has a green trace depends on the order of merging.
    if (kept.hidden || kept.disputed || !is_failure(kept.result.test.verdict) ||
        green == snapshot.green.end()) {
      continue;
    }
    history.last_green[name] = green->second.trace;
    for (const Visit& visit : unpack(green->second.trace, catalog.size()).visits) {
      const FunctionId id = catalog[visit.observation].function;
      if (tested.functions.contains(id)) continue;
      const auto function = snapshot.program.functions.find(id);
      if (function != snapshot.program.functions.end()) history.retired.functions.insert(*function);
    }
  }
  return history;
}

void copy_units(const Program& from, const std::vector<std::uint64_t>& keys, Program& to) {
  for (const std::uint64_t key : keys) {
    const auto [unit, added] = to.units.try_emplace(key, from.units.at(key));
    if (!added) continue;
    for (const FunctionId id : unit->second.functions) {
      to.functions.try_emplace(id, from.functions.at(id));
    }
  }
}

std::map<std::string, GreenTrace> green_traces(const Snapshot& snapshot) {
  std::map<std::string, GreenTrace> green = snapshot.green;
  for (const auto& [name, kept] : snapshot.tests) {
    if (is_green(kept.result)) green[name] = {*kept.result.trace};
  }
  return green;
}

void keep_green_traces(Snapshot& snapshot, std::map<std::string, GreenTrace> earlier,
                       bool complete) {
  snapshot.green.clear();
  for (auto& [name, green] : earlier) {
    const auto now = snapshot.tests.find(name);
    const bool absent = now == snapshot.tests.end();
    green.absences = absent ? green.absences + 1 : 0;
    if (absent ? complete || green.absences > most_absences : is_green(now->second.result))
      continue;
    snapshot.green.emplace(name, std::move(green));
  }
}

PackedTrace Renumbering::operator()(const PackedTrace& packed) {
  Trace trace = unpack(packed, ids_.size());
  for (Visit& visit : trace.visits) visit.observation = renumber(visit.observation);
  if (trace.last) trace.last = renumber(*trace.last);
  return pack(trace, Values::keep);
}

ObservationId Renumbering::renumber(ObservationId id) {
  if (!ids_[id]) ids_[id] = to_.intern(from_[id]);
  return *ids_[id];
}

}  // namespace culprit
