// Functions' PPDGs with their tables, in the user's words, ready to be drawn.
#pragma once

#include <string>
#include <vector>

#include "analysis/pipeline/pipeline.h"
#include "server/report/outline.h"

namespace culprit::report {

struct DrawnRow {
  std::string state;
  std::string context;
  std::uint64_t passing_count = 0;
  std::uint64_t failing_count = 0;
  double probability = 0;
};

struct DrawnEdge {
  NodeId from = 0;
  std::string kind;  ///< "control", "data", "operands" or "loop".
  std::string variables;
};

struct DrawnNode {
  NodeId id = 0;
  Node::Kind kind = Node::Kind::statement;
  Location location;
  std::string source;
  std::vector<std::string> syntax;  ///< From the function down to the node.
  std::vector<std::string> states;
  std::vector<DrawnEdge> parents;
  std::vector<DrawnRow> table;
};

struct DrawnGraph {
  std::string function;
  Location location;
  std::vector<DrawnNode> nodes;
};

/// Instantiations whose graphs are alike are drawn once.
std::vector<DrawnGraph> draw_graphs(std::vector<const Function*> functions,
                                    const Knowledge& knowledge, const Sources& sources);

}  // namespace culprit::report
