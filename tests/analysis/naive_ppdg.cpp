#include "tests/analysis/naive_ppdg.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace culprit::test {
namespace {

class EventLog {
 public:
  explicit EventLog(const std::vector<const Function*>& graphs) : graphs_(graphs) {
    for (const Function* graph : graphs) {
      for (NodeId id = 0; id < graph->nodes.size(); ++id)
        nodes_on_[graph->nodes[id].range.begin.line].push_back(id);
    }
  }

  void enter(int function) {
    calls_.push_back({graphs_[function], {}});
    trace.push_back({NaiveEvent::Kind::enter, {}, {}});
  }

  void leave() {
    calls_.pop_back();
    trace.push_back({NaiveEvent::Kind::leave, {}, {}});
  }

  void execute(int line, int outcome, const std::vector<std::string>& reads,
               const std::string& written) {
    const Function& graph = *calls_.back().graph;
    ASSERT_TRUE(nodes_on_.contains(line)) << "line " << line << " has no node";
    for (const NodeId id : nodes_on_[line]) {
      const Node& node = graph.nodes[id];
      NaiveState state{node.predicate ? static_cast<std::uint32_t>(outcome + 1) : 1};
      for (const Use& use : node.uses) state.push_back(definition(graph, use));
      trace.push_back({NaiveEvent::Kind::node, {&graph, id}, state});
    }
    for (const std::string& name : reads) {
      const bool is_used = std::ranges::any_of(
          graph.nodes[nodes_on_[line][0]].uses,
          [&](const Use& use) { return graph.variables[use.variable].name == name; });
      ASSERT_TRUE(is_used || is_global(name)) << "line " << line << " does not use " << name;
    }
    if (!written.empty()) writers(written)[written] = line;
  }

  NaiveTrace trace;

 private:
  struct Call {
    const Function* graph;
    std::map<std::string, std::uint32_t> writers;
  };

  static bool is_global(const std::string& name) { return name == "g" || name == "fuel"; }

  std::map<std::string, std::uint32_t>& writers(const std::string& name) {
    return is_global(name) ? global_writers_ : calls_.back().writers;
  }

  Definition definition(const Function& graph, const Use& use) {
    const Variable& variable = graph.variables[use.variable];
    const std::uint32_t line = writers(variable.name)[variable.name];
    Definition found = 0;
    for (std::size_t i = 0; i < variable.definitions.size(); ++i) {
      if (graph.nodes[variable.definitions[i]].range.begin.line == line) found = i + 1;
    }
    EXPECT_TRUE(found != 0 || line == 0 || is_global(variable.name))
        << "line " << line << " defines nothing";
    EXPECT_TRUE(use.reaching.empty() || std::ranges::count(use.reaching, found) == 1)
        << "the definition at line " << line << " was said not to reach";
    return found;
  }

  const std::vector<const Function*>& graphs_;
  std::map<int, std::vector<NodeId>> nodes_on_;
  std::vector<Call> calls_;
  std::map<std::string, std::uint32_t> global_writers_;
};

/// Pairs each event with the current states of its parents, which are reset on function entry.
std::vector<NaiveConfiguration> configurations_of(const NaiveTrace& trace) {
  std::vector<NaiveConfiguration> configurations;
  std::vector<std::map<NodeId, NaiveState>> calls;
  for (const NaiveEvent& event : trace) {
    if (event.kind == NaiveEvent::Kind::enter) calls.emplace_back();
    if (event.kind == NaiveEvent::Kind::leave) calls.pop_back();
    if (event.kind != NaiveEvent::Kind::node) continue;
    const auto [graph, id] = event.node;
    NaiveState parents;
    for (const NodeId parent : graph->nodes[id].parents) {
      NaiveState state = calls.back()[parent];
      state.resize(1 + graph->nodes[parent].uses.size());
      parents.insert(parents.end(), state.begin(), state.end());
    }
    configurations.push_back({event.node, event.state, parents});
    calls.back()[id] = event.state;
  }
  return configurations;
}

}  // namespace

NaiveTrace naive_trace(const RandomProgram& program, const std::vector<const Function*>& graphs,
                       int a, int b, int fuel, int& result) {
  EventLog log(graphs);
  result =
      program.run(a, b, fuel,
                  {std::bind_front(&EventLog::enter, &log), std::bind_front(&EventLog::leave, &log),
                   std::bind_front(&EventLog::execute, &log)});
  return std::move(log.trace);
}

NaivePpdg::NaivePpdg(const std::vector<NaiveTrace>& traces) {
  for (const NaiveTrace& trace : traces) {
    for (const NaiveConfiguration& configuration : configurations_of(trace)) {
      ++counts[configuration];
      ++parent_counts_[{configuration.node, configuration.parent_states}];
    }
  }
}

double NaivePpdg::probability(const NaiveConfiguration& configuration) const {
  if (!counts.contains(configuration)) return 0;
  return static_cast<double>(counts.at(configuration)) /
         static_cast<double>(parent_counts_.at({configuration.node, configuration.parent_states}));
}

std::vector<std::pair<NaiveConfiguration, double>> NaivePpdg::rank_cp(
    const NaiveTrace& failing) const {
  struct Lowest {
    double probability = 2;
    std::size_t index = 0;
  };
  const std::vector<NaiveConfiguration> events = configurations_of(failing);
  std::map<NaiveNode, Lowest> lowest;
  for (std::size_t j = 0; j < events.size(); ++j) {
    const double p = probability(events[j]);
    if (p < lowest[events[j].node].probability) lowest[events[j].node] = {p, j};
  }
  std::map<std::pair<double, std::size_t>, NaiveConfiguration> order;
  for (const auto& [node, found] : lowest)
    order[{found.probability, found.index}] = events[found.index];
  std::vector<std::pair<NaiveConfiguration, double>> ranked;
  ranked.reserve(order.size());
  for (const auto& [key, configuration] : order) ranked.emplace_back(configuration, key.first);
  return ranked;
}

}  // namespace culprit::test
