#include "analysis/diagnosis/occurrence.h"

#include <algorithm>

#include "analysis/ppdg/phrases.h"

namespace culprit {
namespace {

bool shows(const Meaning& meaning, const RankedLine& line, const TraceDecoder& decoder) {
  if (line.configuration) {
    return std::ranges::find(meaning.configurations, *line.configuration) !=
           meaning.configurations.end();
  }
  bool found = false;
  for_each_fact(meaning, decoder, [&](Fact kind, std::uint32_t id) {
    found |= kind == Fact::vertex && id == line.vertex;
  });
  return found;
}

class Collector {
 public:
  Collector(TraceDecoder& decoder, const Failure& failure, std::size_t visit, VertexId vertex)
      : decoder_(decoder), trace_(failure.trace), vertex_(decoder.vertices[vertex]) {
    result_.failure = &failure;
    result_.visit = visit;
    const Meaning& meaning = decoder.meaning(trace_.visits[visit].observation);
    for (std::size_t i = 0; i < meaning.configurations.size(); ++i) {
      const Node& node = meaning.function->nodes[meaning.probe->nodes[i]];
      if (node.range != vertex_.node().range) continue;
      add_values(node);
      add_definitions(decoder.configurations[meaning.configurations[i]]);
    }
    if (vertex_.node().predicate && !meaning.configurations.empty()) add_split_operands(meaning);
    add_flows();
  }

  Occurrence take() { return std::move(result_); }

 private:
  void add_values(const Node& node) {
    std::size_t start = 0;
    for (std::size_t i = 0; i < result_.visit; ++i) start += trace_.visits[i].value_count;
    for (const Capture& capture : node.captures) {
      if (capture.slot >= trace_.visits[result_.visit].value_count) continue;
      const std::string value = value_phrase(capture, trace_.values[start + capture.slot]);
      const bool is_side =
          capture.kind == Capture::Kind::left || capture.kind == Capture::Kind::right;
      if (is_side) result_.compared.push_back(value);
      std::string name = capture.kind == Capture::Kind::returned ? "the result" : capture.name;
      const auto is_operand = [&](const ShownValue& shown) { return shown.name == name; };
      if (capture.kind == Capture::Kind::assigned &&
          std::ranges::any_of(result_.values, is_operand)) {
        name = "new " + name;
      }
      const bool is_literal = name == value || name == "NULL" || name == "nullptr" ||
                              name.starts_with('\'') || name.find_first_of("0123456789") == 0;
      if (!name.empty() && !is_literal) result_.values.push_back({name, value});
    }
  }

  Origin& origin_named(const std::string& name) {
    const auto known = std::ranges::find(result_.origins, name, &Origin::name);
    return known != result_.origins.end() ? *known : result_.origins.emplace_back(Origin{name, {}});
  }

  void add_definitions(VertexId user, State state) {
    const Node& node = decoder_.vertices[user].node();
    for (std::size_t i = 0; i < node.uses.size(); ++i) {
      const Variable& variable = vertex_.function->variables[node.uses[i].variable];
      const Definition definition = state[i + 1];
      if (variable.name.empty() || definition > variable.definitions.size()) continue;
      if (definition != 0) {
        origin_named(variable.name).writers = {
            decoder_.sibling(user, variable.definitions[definition - 1])};
      } else if (variable.kind == Variable::Kind::parameter) {
        origin_named(variable.name).from_caller = true;
      }
    }
  }

  void add_definitions(const Configuration& configuration) {
    add_definitions(configuration.vertex, decoder_.state_of(configuration));
  }

  /// A call between a predicate's two halves puts them in different runs.
  void add_split_operands(const Meaning& meaning) {
    for (const ConfigurationId id : meaning.configurations) {
      const Configuration& configuration = decoder_.configurations[id];
      const Node& node = vertex_.node();
      if (&decoder_.vertices[configuration.vertex] != &vertex_ || node.parents.size() != 1 ||
          vertex_.function->nodes[node.parents[0]].kind != Node::Kind::operands) {
        continue;
      }
      add_definitions(decoder_.sibling(configuration.vertex, node.parents[0]),
                      decoder_.parent_states(configuration).front());
    }
  }

  /// Reads that the test first made after this execution cannot have been part of it.
  void add_flows() {
    const std::size_t known = result_.origins.size();
    for (std::size_t i = 0; i <= result_.visit; ++i) {
      const auto flow_id = decoder_.meaning(trace_.visits[i].observation).flow;
      if (!flow_id) continue;
      const Flow& flow = decoder_.flows[*flow_id];
      const Vertex& reader = decoder_.vertices[flow.reader];
      const bool is_own =
          reader.line == vertex_.line && reader.node().range == vertex_.node().range;
      const auto named = std::ranges::find(result_.origins, flow.name, &Origin::name);
      if (!is_own || flow.name.empty() || named < result_.origins.begin() + known) continue;
      std::vector<VertexId>& writers = origin_named(flow.name).writers;
      if (std::ranges::find(writers, flow.writer) == writers.end()) writers.push_back(flow.writer);
    }
  }

  TraceDecoder& decoder_;
  const Trace& trace_;
  const Vertex& vertex_;
  Occurrence result_;
};

}  // namespace

Occurrence find_occurrence(const Inquiry& inquiry, const RankedLine& line) {
  for (const Failure* failure : inquiry.failures) {
    const std::vector<Visit>& visits = failure->trace.visits;
    for (std::size_t visit = 0; visit < visits.size(); ++visit) {
      if (shows(inquiry.decoder.meaning(visits[visit].observation), line, inquiry.decoder)) {
        return Collector(inquiry.decoder, *failure, visit, line.vertex).take();
      }
    }
  }
  throw std::logic_error("a ranked line is in no failing trace");
}

}  // namespace culprit
