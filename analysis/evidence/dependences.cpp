#include "analysis/evidence/dependences.h"

#include <algorithm>

#include "analysis/support/interner.h"

namespace culprit {

std::vector<Dependence> exercised_dependences(const Trace& trace, TraceDecoder& decoder) {
  std::vector<Dependence> found;
  Interner<std::pair<VertexId, VertexId>> seen;
  for (std::size_t visit = 0; visit < trace.visits.size(); ++visit) {
    const auto add = [&](VertexId from, VertexId to, const std::string* variable) {
      if (from != to && seen.add({from, to}).second) found.push_back({from, to, variable, visit});
    };
    const Meaning& meaning = decoder.meaning(trace.visits[visit].observation);
    if (meaning.flow) {
      const Flow& flow = decoder.flows[*meaning.flow];
      add(flow.writer, flow.reader, &flow.name);
    }
    for (const ConfigurationId id : meaning.configurations) {
      const Configuration& configuration = decoder.configurations[id];
      const Vertex& vertex = decoder.vertices[configuration.vertex];
      const Node& node = vertex.node();
      for (std::size_t i = 0; i < node.uses.size(); ++i) {
        const Variable& variable = vertex.function->variables[node.uses[i].variable];
        const Definition definition = configuration.values[i + 1];
        if (definition == 0 || definition > variable.definitions.size()) continue;
        add(meaning.first_vertex + variable.definitions[definition - 1], configuration.vertex,
            &variable.name);
      }
      const std::vector<State> states = decoder.parent_states(configuration);
      for (std::size_t i = 0; i < states.size(); ++i) {
        const NodeId parent = node.parents[i];
        const bool controls =
            node.predicate || std::ranges::binary_search(node.control_parents, parent);
        if (controls && states[i].front() != 0) {
          add(meaning.first_vertex + parent, configuration.vertex, nullptr);
        }
      }
    }
  }
  return found;
}

}  // namespace culprit
