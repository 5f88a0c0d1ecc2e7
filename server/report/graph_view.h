// PPDGs as DOT, SVG and JSON.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "server/report/graph_model.h"

namespace culprit::report {

/// The nodes on `highlighted` stand out. Each node links to "#line=N".
std::string to_dot(const std::vector<DrawnGraph>& graphs,
                   const std::optional<SourceLine>& highlighted = {});

/// Throws Error if Graphviz is missing.
std::string dot_to_svg(const std::string& dot);

std::string graphs_to_json(const std::vector<DrawnGraph>& graphs);

/// For each line that has a node, an <svg> element with the part of the graph around it.
Pictures dependence_pictures(const Knowledge& knowledge, const Sources& sources,
                             const std::set<SourceLine>& lines);

}  // namespace culprit::report
