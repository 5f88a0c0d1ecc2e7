// Turns observations back into the node states that the paper's traces hold.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "analysis/program/unit.h"
#include "analysis/trace/events.h"

namespace culprit {

// All of these count from 0 in the order in which the decoder meets them.
using VertexId = std::uint32_t;
using LineId = std::uint32_t;
using ConfigurationId = std::uint32_t;
using StateId = std::uint32_t;    ///< A node in one of its states.
using ContextId = std::uint32_t;  ///< A node with one assignment of states to its parents.
using FlowId = std::uint32_t;
using RoutineId = std::uint32_t;  ///< A function as written, with all its instantiations.

/// A node of the whole program. Instantiations of a template whose graphs are alike share theirs.
struct Vertex {
  const Function* function = nullptr;
  NodeId id = 0;
  LineId line = 0;
  RoutineId routine = 0;
  std::vector<ConfigurationId> configurations;

  const Node& node() const { return function->nodes[id]; }
  Location location() const { return {function->file_of(node()), node().range}; }
};

/// A node's code and definitions, as program/execution.h describes them. All zero is "not run".
using State = std::span<const std::uint32_t>;

/// At most `most` of the states that a node can have, and then "not run". Those of a data context
/// are all combinations of the reaching definitions.
std::vector<std::vector<std::uint32_t>> possible_states(const Node& node, std::size_t most);

struct Configuration {
  VertexId vertex = 0;
  StateId state = 0;
  ContextId context = 0;
  std::vector<std::uint32_t> values;  ///< The node's state, then each parent's.
};

/// Memory that one node wrote and another read, in any two functions.
struct Flow {
  VertexId writer = 0;
  VertexId reader = 0;
  std::string name;  ///< As the reader spells it.
};

/// What an observation says. It says nothing if its function or probe is unknown.
struct Meaning {
  const Function* function = nullptr;
  const Probe* probe = nullptr;
  RoutineId routine = 0;
  VertexId first_vertex = 0;                    ///< That of the function's node 0.
  std::vector<ConfigurationId> configurations;  ///< For a run, one for each of its nodes.
  std::optional<FlowId> flow;
  /// An event has no probe, but the product nodes of its stack, innermost first.
  std::optional<Event> event;
  std::vector<VertexId> frames;

  /// Where the program was: the node under way, or else the last one counted.
  std::optional<VertexId> position() const;
};

class TraceDecoder {
 public:
  TraceDecoder(const Program& program, const Catalog& catalog);
  ~TraceDecoder();

  /// The reference stays valid for the decoder's life, as do those into the tables below.
  const Meaning& meaning(ObservationId observation) {
    if (observation < meanings_.size() && meanings_[observation] != nullptr) {
      return *meanings_[observation];
    }
    return decode(observation);
  }

  /// The vertex of the function's node 0.
  VertexId first_vertex(const Function& function);

  State state_of(const Configuration& configuration) const;
  /// In the order of Node::parents.
  std::vector<State> parent_states(const Configuration& configuration) const;
  /// Another node of the same function.
  VertexId sibling(VertexId vertex, NodeId node) const {
    return vertex - vertices[vertex].id + node;
  }

  const Catalog& catalog() const { return catalog_; }

  std::deque<Vertex> vertices;
  std::deque<SourceLine> lines;
  std::deque<Configuration> configurations;
  std::deque<Flow> flows;
  std::deque<const Function*> routines;

 private:
  struct Indexes;

  const Meaning& decode(ObservationId id);
  RoutineId routine_of(const Function& function);
  void decode_run(const Observation& observation, Meaning& meaning);
  void decode_read(const Observation& observation, Meaning& meaning);
  void decode_event(const Observation& observation, Meaning& meaning);
  ConfigurationId intern(VertexId vertex, std::vector<std::uint32_t> values);

  const Program& program_;
  const Catalog& catalog_;
  std::unique_ptr<Indexes> indexes_;
  std::deque<Meaning> decoded_;
  std::vector<const Meaning*> meanings_;  ///< By observation.
};

}  // namespace culprit
