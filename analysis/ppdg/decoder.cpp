#include "analysis/ppdg/decoder.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "analysis/program/execution.h"
#include "analysis/support/interner.h"

namespace culprit {
namespace {

/// The words of a frame that a probe saw; all others are zero.
class KeyFrame {
 public:
  KeyFrame(const Probe& probe, const Observation& observation) {
    for (std::size_t i = 0; i < probe.words.size(); ++i)
      words_[probe.words[i]] = observation.key[i];
  }

  std::uint32_t get(const Field& field) {
    return (words_[field.word] & mask(field)) >> field.shift;
  }

  void set(const Field& field, std::uint32_t value) {
    std::uint64_t& word = words_[field.word];
    word = (word & ~mask(field)) | (std::uint64_t{value} << field.shift & mask(field));
  }

 private:
  static std::uint64_t mask(const Field& field) {
    return ((std::uint64_t{1} << field.width) - 1) << field.shift;
  }

  boost::unordered_flat_map<std::uint32_t, std::uint64_t> words_;
};

/// All that gives meaning to a configuration.
std::string shape_of(const Function& function) {
  Encoder encoder;
  encoder(function.file, function.range, function.nodes.size());
  for (const Variable& variable : function.variables) encoder(variable.definitions);
  for (const Node& node : function.nodes) {
    encoder(node.kind, node.file, node.range, node.parents, node.predicate, node.uses.size());
    for (const Use& use : node.uses) encoder(use.variable, use.reaching);
  }
  return encoder.take();
}

std::vector<std::uint32_t> possible_outcomes(const Predicate& predicate) {
  switch (predicate.kind) {
    case Predicate::Kind::order:
      return {outcome_less, outcome_equal, outcome_greater};
    case Predicate::Kind::identity:
      return {outcome_equal, outcome_less};
    case Predicate::Kind::truth:
      return {outcome_greater, outcome_equal};
    case Predicate::Kind::selection:
      break;
  }
  std::vector<std::uint32_t> cases(predicate.labels.size());
  std::iota(cases.begin(), cases.end(), 0);
  return cases;
}

}  // namespace

std::vector<std::vector<std::uint32_t>> possible_states(const Node& node, std::size_t most) {
  std::vector<std::vector<std::uint32_t>> states;
  for (const std::uint32_t outcome :
       node.predicate ? possible_outcomes(*node.predicate) : std::vector{0U}) {
    if (states.size() < most) states.push_back({outcome + 1});
  }
  for (const Use& use : node.uses) {
    std::vector<std::vector<std::uint32_t>> longer;
    for (const auto& state : states) {
      for (const Definition definition : use.reaching) {
        if (longer.size() < most) longer.emplace_back(state).push_back(definition);
      }
    }
    states = std::move(longer);
  }
  states.emplace_back(state_size(node));
  return states;
}

struct TraceDecoder::Indexes {
  using Numbers = std::pair<VertexId, std::vector<std::uint32_t>>;

  boost::unordered_flat_map<const Function*, VertexId> first_vertices;
  boost::unordered_flat_map<std::string, VertexId> shapes;
  Interner<std::tuple<std::string, std::uint32_t, std::uint32_t>> routines;
  Interner<std::pair<std::string, std::uint32_t>> lines;
  Interner<Numbers> states;
  Interner<Numbers> contexts;
  Interner<std::pair<StateId, ContextId>> configurations;
  Interner<std::tuple<VertexId, VertexId, std::string>> flows;
};

std::optional<VertexId> Meaning::position() const {
  if (probe == nullptr || (!probe->current && probe->nodes.empty())) return std::nullopt;
  return first_vertex + (probe->current ? *probe->current : probe->nodes.back());
}

TraceDecoder::TraceDecoder(const Program& program, const Catalog& catalog)
    : program_(program),
      catalog_(catalog),
      indexes_(std::make_unique<Indexes>()),
      meanings_(catalog.size()) {}

TraceDecoder::~TraceDecoder() = default;

RoutineId TraceDecoder::routine_of(const Function& function) {
  const Position place = function.range.begin;
  const auto [routine, added] = indexes_->routines.add({function.file, place.line, place.column});
  if (added) routines.push_back(&function);
  return routine;
}

VertexId TraceDecoder::first_vertex(const Function& function) {
  const auto [known, is_new_function] = indexes_->first_vertices.try_emplace(&function);
  if (!is_new_function) return known->second;
  const auto [shape, is_new_shape] =
      indexes_->shapes.try_emplace(shape_of(function), vertices.size());
  const RoutineId routine = routine_of(function);
  for (NodeId id = 0; is_new_shape && id < function.nodes.size(); ++id) {
    const Node& node = function.nodes[id];
    const SourceLine place{function.file_of(node), node.range.begin.line};
    const auto [line, added] = indexes_->lines.add({place.file, place.line});
    if (added) lines.push_back(place);
    vertices.push_back({&function, id, line, routine, {}});
  }
  return known->second = shape->second;
}

State TraceDecoder::state_of(const Configuration& configuration) const {
  return State(configuration.values).first(state_size(vertices[configuration.vertex].node()));
}

std::vector<State> TraceDecoder::parent_states(const Configuration& configuration) const {
  const Vertex& vertex = vertices[configuration.vertex];
  State rest = State(configuration.values).subspan(state_size(vertex.node()));
  std::vector<State> states;
  for (const NodeId parent : vertex.node().parents) {
    states.push_back(rest.first(state_size(vertex.function->nodes[parent])));
    rest = rest.subspan(states.back().size());
  }
  return states;
}

ConfigurationId TraceDecoder::intern(VertexId id, std::vector<std::uint32_t> values) {
  Vertex& vertex = vertices[id];
  const auto context_start = values.begin() + state_size(vertex.node());
  auto parent_state = context_start;
  for (const NodeId parent : vertex.node().parents) {
    const std::size_t size = state_size(vertex.function->nodes[parent]);
    if (*parent_state == 0) std::fill_n(parent_state, size, 0);
    parent_state += size;
  }
  const StateId state = indexes_->states.add({id, {values.begin(), context_start}}).first;
  const ContextId context = indexes_->contexts.add({id, {context_start, values.end()}}).first;
  const auto [configuration, added] = indexes_->configurations.add({state, context});
  if (added) {
    configurations.push_back({id, state, context, std::move(values)});
    vertex.configurations.push_back(configuration);
  }
  return configuration;
}

void TraceDecoder::decode_run(const Observation& observation, Meaning& meaning) {
  if (observation.key.size() != meaning.probe->words.size()) return;
  KeyFrame frame(*meaning.probe, observation);
  for (const NodeId node : meaning.probe->nodes) {
    const std::uint32_t code =
        meaning.function->nodes[node].predicate ? observation.outcome + 1 : 1;
    std::vector<std::uint32_t> values;
    execute(*meaning.function, node, code, frame, values);
    meaning.configurations.push_back(intern(meaning.first_vertex + node, std::move(values)));
  }
}

void TraceDecoder::decode_read(const Observation& observation, Meaning& meaning) {
  const Function* function =
      observation.key.size() == 2 ? program_.find(observation.key[0]) : nullptr;
  if (function == nullptr || observation.key[1] >= function->probes.size()) return;
  const Probe& write = function->probes[observation.key[1]];
  if (!write.current || !meaning.probe->current) return;
  const Flow flow{first_vertex(*function) + *write.current, *meaning.position(),
                  meaning.probe->name};
  const auto [id, added] = indexes_->flows.add({flow.writer, flow.reader, flow.name});
  if (added) flows.push_back(flow);
  meaning.flow = id;
}

void TraceDecoder::decode_event(const Observation& observation, Meaning& meaning) {
  for (std::size_t i = 0; i + 1 < observation.key.size(); i += 2) {
    const Function* function = program_.find(observation.key[i]);
    if (function == nullptr || observation.key[i + 1] >= function->probes.size()) continue;
    const Meaning frame{.probe = &function->probes[observation.key[i + 1]],
                        .first_vertex = first_vertex(*function)};
    if (const auto vertex = frame.position()) meaning.frames.push_back(*vertex);
  }
}

const Meaning& TraceDecoder::decode(ObservationId id) {
  if (id >= meanings_.size()) meanings_.resize(id + 1);
  Meaning& meaning = decoded_.emplace_back();
  meanings_[id] = &meaning;
  const Observation& observation = catalog_[id];
  meaning.event = event_of(observation);
  if (meaning.event) decode_event(observation, meaning);
  const Function* function = program_.find(observation.function);
  if (function == nullptr || observation.probe >= function->probes.size()) return meaning;
  meaning.function = function;
  meaning.probe = &function->probes[observation.probe];
  meaning.routine = routine_of(*function);
  meaning.first_vertex = first_vertex(*function);
  if (meaning.probe->kind == Probe::Kind::run) decode_run(observation, meaning);
  if (meaning.probe->kind == Probe::Kind::read) decode_read(observation, meaning);
  return meaning;
}

}  // namespace culprit
