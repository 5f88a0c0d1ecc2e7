// PPDGs as DOT, SVG and JSON.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/report/graph_model.h"

namespace culprit {

/// The nodes on `highlighted` stand out. Each node links to "#line=N".
std::string to_dot(const std::vector<DrawnGraph>& graphs,
                   const std::optional<SourceLine>& highlighted = {});

/// Throws Error if Graphviz is missing.
std::string dot_to_svg(const std::string& dot);

std::string graphs_to_json(const std::vector<DrawnGraph>& graphs);

/// The part of the graph around a line. Absent if the line has no node.
std::optional<std::string> dependence_svg(const Project& project, const Knowledge& knowledge,
                                          const SourceLine& line);

}  // namespace culprit
