// What executing a node means for the states of a call.
//
// The plugin follows these rules with symbols, to learn which bits a probe reads and writes. The
// analysis follows them with the bits that the probe saw, to get the states back.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "analysis/program/function.h"

namespace culprit {

/// A state is a code, then the Definition of each of the node's uses. The code is 0 if the node
/// has not run in this call, and otherwise 1 more than its outcome, if it has one.
inline std::size_t state_size(const Node& node) { return 1 + node.uses.size(); }

inline Definition definition_by(const Variable& variable, NodeId node) {
  return 1 + (std::ranges::lower_bound(variable.definitions, node) - variable.definitions.begin());
}

/// Appends the node's configuration: its state, then the state of each parent.
///
/// A Frame has get(Field) and set(Field, Value), and a Value can be made from a number.
template <class Frame, class Value>
void execute(const Function& function, NodeId id, Value code, Frame& frame,
             std::vector<Value>& configuration) {
  const auto only_definition = [](const Use& use) {
    return Value(use.reaching.empty() ? 0 : use.reaching.front());
  };
  const Node& node = function.nodes[id];
  const std::size_t state = configuration.size();
  configuration.push_back(code);
  for (const Use& use : node.uses) {
    const auto& field = function.variables[use.variable].last_definition;
    const bool varies = field && use.reaching.size() != 1;
    configuration.push_back(varies ? frame.get(*field) : only_definition(use));
  }
  for (const NodeId parent_id : node.parents) {
    const Node& parent = function.nodes[parent_id];
    configuration.push_back(parent.kept ? frame.get(*parent.kept) : Value(1));
    for (const Use& use : parent.uses) {
      configuration.push_back(use.kept ? frame.get(*use.kept) : only_definition(use));
    }
  }

  if (node.kept) frame.set(*node.kept, code);
  for (std::size_t i = 0; i < node.uses.size(); ++i) {
    if (node.uses[i].kept) frame.set(*node.uses[i].kept, configuration[state + 1 + i]);
  }
  for (const std::uint32_t index : node.defines) {
    const Variable& variable = function.variables[index];
    if (variable.last_definition) {
      frame.set(*variable.last_definition, Value(definition_by(variable, id)));
    }
  }
}

}  // namespace culprit
