#include "server/report/graph_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/ppdg/phrases.h"
#include "analysis/ppdg/ppdg.h"
#include "analysis/support/text.h"

namespace culprit::report {
namespace {

constexpr std::size_t most_listed_states = 64;

DrawnEdge edge_from(NodeId parent, const Node& node, const Function& function) {
  const Node::Kind kind = function.nodes[parent].kind;
  if (kind == Node::Kind::operands) return {parent, "operands", ""};
  if (kind == Node::Kind::loop) return {parent, "loop", ""};
  std::vector<std::string> names;
  for (const Use& use : node.uses) {
    const Variable& variable = function.variables[use.variable];
    const bool carries = std::ranges::any_of(use.reaching, [&](Definition definition) {
      return definition != 0 && variable.definitions[definition - 1] == parent;
    });
    if (carries) names.push_back(variable.name);
  }
  const bool controls = std::ranges::binary_search(node.control_parents, parent);
  return {parent, controls ? "control" : "data", fmt::to_string(fmt::join(names, ", "))};
}

std::string source_of(const Location& location, const Sources& sources) {
  const auto file = sources.find(location.file);
  if (file == sources.end()) return "";
  const auto [begin, end] = location.range;
  std::string_view line = line_of(file->second, begin.line);
  if (end.line == begin.line && end.column > begin.column) line = line.substr(0, end.column - 1);
  line.remove_prefix(std::min<std::size_t>(std::max(begin.column, 1U) - 1, line.size()));
  return std::string(trimmed(line));
}

std::vector<std::string> syntax_path(const Function& function, std::uint32_t place) {
  std::vector<std::string> path{function.syntax[place].kind};
  while (function.syntax[place].parent < place) {
    place = function.syntax[place].parent;
    path.insert(path.begin(), function.syntax[place].kind);
  }
  return path;
}

/// By observation: whether it is in one of the functions, or in another instantiation of one.
std::vector<bool> observations_in(const std::vector<const Function*>& functions,
                                  const Knowledge& knowledge) {
  std::set<Location> places;
  for (const Function* function : functions) places.insert({function->file, function->range});
  std::set<FunctionId> ids;
  for (const auto& [id, function] : knowledge.program.functions) {
    if (places.contains({function->file, function->range})) ids.insert(id);
  }
  std::vector<bool> wanted(knowledge.catalog.size());
  for (ObservationId id = 0; id < wanted.size(); ++id) {
    wanted[id] = ids.contains(knowledge.catalog[id].function);
  }
  return wanted;
}

}  // namespace

std::vector<DrawnGraph> draw_graphs(std::vector<const Function*> functions,
                                    const Knowledge& knowledge, const Sources& sources) {
  std::ranges::sort(functions, {}, [](const Function* function) {
    return std::tie(function->file, function->range, function->id);
  });
  TraceDecoder decoder(knowledge.program, knowledge.catalog);
  const std::vector<bool> wanted = observations_in(functions, knowledge);
  BatchLearner passing_learner;
  BatchLearner failing_learner;
  for (const auto& [test, trace, binaries] : knowledge.results) {
    if (!trace || (test.verdict != Verdict::passed && !is_failure(test.verdict))) continue;
    Trace part = unpack(*trace, wanted.size());
    std::erase_if(part.visits, [&](const Visit& visit) { return !wanted[visit.observation]; });
    (is_failure(test.verdict) ? failing_learner : passing_learner).add(part);
  }
  const Ppdg passing = passing_learner.finish(decoder);
  const Ppdg failing = failing_learner.finish(decoder);

  std::vector<DrawnGraph> graphs;
  std::set<VertexId> drawn;
  for (const Function* function : functions) {
    const VertexId first = decoder.first_vertex(*function);
    if (function->nodes.empty() || !drawn.insert(first).second) continue;
    DrawnGraph& graph =
        graphs.emplace_back(DrawnGraph{function->name, {function->file, function->range}, {}});
    for (NodeId id = 0; id < function->nodes.size(); ++id) {
      const Node& node = function->nodes[id];
      const Vertex& vertex = decoder.vertices[first + id];
      DrawnNode& picture =
          graph.nodes.emplace_back(DrawnNode{.id = id,
                                             .kind = node.kind,
                                             .location = vertex.location(),
                                             .source = source_of(vertex.location(), sources),
                                             .syntax = syntax_path(*function, node.syntax)});
      for (const auto& state : possible_states(node, most_listed_states))
        picture.states.push_back(state_phrase(*function, node, state));
      for (const NodeId parent : node.parents)
        picture.parents.push_back(edge_from(parent, node, *function));
      for (const ConfigurationId row : vertex.configurations) {
        const Configuration& configuration = decoder.configurations[row];
        picture.table.push_back({state_phrase(*function, node, decoder.state_of(configuration)),
                                 listed(context_phrases(decoder, configuration)),
                                 passing.count(row), failing.count(row), passing.probability(row)});
      }
    }
  }
  return graphs;
}

}  // namespace culprit::report
