#include "analysis/diagnosis/reach.h"

#include <algorithm>
#include <set>
#include <utility>

namespace culprit {
namespace {

using Line = std::pair<std::uint32_t, std::string_view>;

Line beginning_of(const Function& function) { return {function.range.begin.line, function.file}; }

Line line_of(const Function& function, const Node& node) {
  return {node.range.begin.line, function.file_of(node)};
}

/// Now, or when they last passed.
std::set<const Function*> functions_of_failing_tests(const Evidence& evidence) {
  std::set<const Function*> functions;
  std::vector<bool> seen(evidence.catalog.size());
  const auto add = [&](const PackedTrace& trace) {
    for (const Visit& visit : unpack(trace, seen.size()).visits) {
      if (seen[visit.observation]) continue;
      seen[visit.observation] = true;
      functions.insert(evidence.program.find(evidence.catalog[visit.observation].function));
    }
  };
  for (const TestResult& result : evidence.results) {
    if (is_failure(result.test.verdict) && result.trace) add(*result.trace);
  }
  if (evidence.last_green != nullptr) {
    for (const auto& [name, trace] : *evidence.last_green) add(trace);
  }
  functions.erase(nullptr);
  return functions;
}

/// Functions that share a line share its counts, and so do the instantiations of a template.
std::set<Line> beginnings_in_reach(const Evidence& evidence) {
  std::set<Line> beginnings;
  std::set<Line> lines;
  for (const Function* function : functions_of_failing_tests(evidence)) {
    beginnings.insert(beginning_of(*function));
    for (const Node& node : function->nodes) lines.insert(line_of(*function, node));
  }
  for (const auto& [id, function] : evidence.program.functions) {
    const auto is_shared = [&](const Node& node) {
      return lines.contains(line_of(*function, node));
    };
    if (std::ranges::any_of(function->nodes, is_shared)) beginnings.insert(beginning_of(*function));
  }
  return beginnings;
}

}  // namespace

Reach::Reach(const Evidence& evidence) : evidence_(evidence), places_(evidence.catalog.size()) {
  const std::set<Line> beginnings = beginnings_in_reach(evidence);
  for (const auto& [id, function] : evidence.program.functions) {
    Bystander* bystander = beginnings.contains(beginning_of(*function))
                               ? nullptr
                               : &bystanders_[{function->file, function->range.begin}];
    functions_[id] = {function.get(), bystander};
  }
}

const Reach::Place& Reach::place_of(ObservationId id) {
  Place& place = places_[id];
  if (std::exchange(place.is_known, true)) return place;
  const Observation& observation = evidence_.catalog[id];
  const auto found = functions_.find(observation.function);
  if (found == functions_.end()) return place;
  const auto [function, bystander] = found->second;
  if (observation.probe >= function->probes.size()) return place;
  const Probe& probe = function->probes[observation.probe];
  place.is_product = probe.current || !probe.nodes.empty();
  place.bystander = bystander;
  if (bystander != nullptr && bystander->function == nullptr) bystander->function = function;
  return place;
}

bool Reach::runs_product(const Trace& trace) {
  return std::ranges::any_of(
      trace.visits, [&](const Visit& visit) { return place_of(visit.observation).is_product; });
}

Trace Reach::narrow(const Trace& passing) {
  ++tests_;
  Trace narrow;
  auto values = passing.values.begin();
  for (const Visit& visit : passing.visits) {
    if (Bystander* bystander = place_of(visit.observation).bystander) {
      bystander->passing_tests += std::exchange(bystander->last_test, tests_) != tests_ ? 1 : 0;
    } else {
      narrow.visits.push_back(visit);
      narrow.values.insert(narrow.values.end(), values, values + visit.value_count);
    }
    values += visit.value_count;
  }
  return narrow;
}

}  // namespace culprit
