#include "server/report/graph_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "analysis/support/scanning.h"
#include "analysis/support/temporary_folder.h"
#include "analysis/support/text.h"
#include "analysis/support/words.h"
#include "server/report/html.h"
#include "server/report/wording.h"

namespace culprit::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t most_drawn_rows = 6;
constexpr std::size_t longest_drawn_text = 56;
constexpr std::size_t most_nodes_around = 16;

/// A long condition's states differ only at their ends.
std::string without_middle(std::string_view text) {
  if (text.size() <= longest_drawn_text) return std::string(text);
  const std::string_view end = text.substr(text.size() - (longest_drawn_text / 3));

  return shortened(text, longest_drawn_text - end.size())
      .append(std::ranges::find_if(end, starts_character), end.end());
}

/// For Graphviz's HTML-like labels, in which a backslash also has a meaning.
std::string markup(std::string_view text) {
  std::string label = replace_all(escaped(without_middle(text)), "\\", "\\\\");
  label = replace_all(replace_all(label, "[", "&#91;"), "]", "&#93;");
  return label.empty() ? " " : label;
}

std::string_view kind_name(Node::Kind kind) {
  return std::array{"statement", "operands", "predicate", "loop"}[static_cast<std::size_t>(kind)];
}

bool is_on(const DrawnNode& node, const SourceLine& line) {
  return node.location.file == line.file && node.location.range.begin.line == line.line;
}

/// Absent if the graph has no node on the line.
std::optional<std::uint64_t> failing_runs(const DrawnGraph& graph, const SourceLine& line) {
  std::optional<std::uint64_t> runs;
  for (const DrawnNode& node : graph.nodes) {
    if (!is_on(node, line)) continue;
    runs = runs.value_or(0);
    for (const DrawnRow& row : node.table) *runs += row.failing_count;
  }
  return runs;
}

std::string label_of(const DrawnNode& node, bool highlighted) {
  const char* role = node.kind == Node::Kind::operands ? "operands of&#160;"
                     : node.kind == Node::Kind::loop   ? "earlier round of&#160;"
                                                       : "";
  std::string label = fmt::format(
      R"(<table border="1" color="#9aa0a6" cellborder="0" cellspacing="0" cellpadding="3" bgcolor="white">)"
      R"(<tr><td colspan="3" align="left" bgcolor="{}"><b>{}:</b>&#160;{}<font face="monospace">{}</font></td></tr>)",
      highlighted ? "#ffd8a8" : "#e8eaed", node.location.range.begin.line, role,
      markup(node.source));
  std::vector<DrawnRow> rows = node.table;
  // What only failing tests did comes first, so that it is never the part that is cut.
  std::ranges::stable_sort(rows, std::greater(), [](const DrawnRow& row) {
    return std::pair(row.passing_count == 0, row.passing_count);
  });
  for (std::size_t i = 0; i < std::min(rows.size(), most_drawn_rows); ++i) {
    const DrawnRow& row = rows[i];
    const char* colour = row.passing_count == 0 ? "#b3261e" : "#202124";
    const std::string given =
        row.context.empty()
            ? ""
            : fmt::format(R"(<br align="left"/><i>given {}</i>)", markup(row.context));
    label += fmt::format(
        R"(<tr><td align="left"><font color="{0}">{1}{2}<br align="left"/></font></td>)"
        R"(<td align="right"><font color="{0}">&#160;{3}</font></td>)"
        R"(<td align="right"><font color="{0}">{4} passing, {5} failing</font></td></tr>)",
        colour, markup(row.state), given, markup(percent(row.probability)), row.passing_count,
        row.failing_count);
  }
  if (rows.size() > most_drawn_rows) {
    label += fmt::format(R"(<tr><td colspan="3" align="left">{} more</td></tr>)",
                         rows.size() - most_drawn_rows);
  }
  return label + "</table>";
}

/// Keeps the line's nodes, their nearest ancestors and their nearest descendants.
void keep_around(DrawnGraph& graph, const SourceLine& line) {
  std::set<NodeId> kept;
  for (const DrawnNode& node : graph.nodes) {
    if (is_on(node, line)) kept.insert(node.id);
  }
  std::set<NodeId> above = kept;
  std::set<NodeId> below = kept;
  for (int distance = 0; distance < 2; ++distance) {
    const std::set<NodeId> children = std::exchange(above, {});
    const std::set<NodeId> parents = std::exchange(below, {});
    for (const DrawnNode& node : graph.nodes) {
      for (const DrawnEdge& edge : node.parents) {
        if (kept.size() >= most_nodes_around) break;
        if (children.contains(node.id) && kept.insert(edge.from).second) above.insert(edge.from);
        if (parents.contains(edge.from) && kept.insert(node.id).second) below.insert(node.id);
      }
    }
  }
  std::erase_if(graph.nodes, [&](const DrawnNode& node) { return !kept.contains(node.id); });
  for (DrawnNode& node : graph.nodes) {
    std::erase_if(node.parents, [&](const DrawnEdge& edge) { return !kept.contains(edge.from); });
  }
}

Json node_json(const DrawnNode& node) {
  Json parents = Json::array();
  for (const DrawnEdge& edge : node.parents) {
    parents.push_back({{"id", edge.from}, {"kind", edge.kind}, {"variables", edge.variables}});
  }
  Json table = Json::array();
  for (const DrawnRow& row : node.table) {
    table.push_back({{"state", row.state},
                     {"context", row.context},
                     {"probability", row.probability},
                     {"passing_count", row.passing_count},
                     {"failing_count", row.failing_count}});
  }
  const auto [begin, end] = node.location.range;
  return {{"id", node.id},
          {"kind", kind_name(node.kind)},
          {"file", node.location.file},
          {"line", begin.line},
          {"column", begin.column},
          {"end_line", end.line},
          {"end_column", end.column},
          {"source", node.source},
          {"syntax", node.syntax},
          {"states", node.states},
          {"parents", parents},
          {"table", table}};
}

}  // namespace

std::string to_dot(const std::vector<DrawnGraph>& graphs,
                   const std::optional<SourceLine>& highlighted) {
  std::string dot =
      "digraph ppdg {\n  graph [fontname=\"sans-serif\" color=\"#9aa0a6\" labeljust=l];\n"
      "  node [shape=plain fontname=\"sans-serif\" fontsize=10];\n"
      "  edge [fontname=\"sans-serif\" fontsize=9 color=\"#5f6368\"];\n";
  for (std::size_t index = 0; index < graphs.size(); ++index) {
    dot += fmt::format("  subgraph cluster_{} {{\n    label=<{}>;\n", index,
                       markup(graphs[index].function));
    for (const DrawnNode& node : graphs[index].nodes) {
      dot += fmt::format("    n{0}_{1} [href=\"#line={2}\" tooltip=\"line {2}\" label=<{3}>];\n",
                         index, node.id, node.location.range.begin.line,
                         label_of(node, highlighted && is_on(node, *highlighted)));
      for (const DrawnEdge& edge : node.parents) {
        dot += fmt::format("    n{0}_{1} -> n{0}_{2} [style={3} label=<{4}>];\n", index, edge.from,
                           node.id, edge.kind == "control" ? "solid" : "dashed",
                           markup(edge.variables));
      }
    }
    dot += "  }\n";
  }
  return dot + "}\n";
}

std::string dot_to_svg(const std::string& dot) {
  const TemporaryFolder folder;
  write_file(folder.path() / "graph.dot", dot);
  const auto run = [&](std::vector<std::string> words) {
    const ProcessResult result = run_process({std::move(words), folder.path()});
    if (!result.succeeded()) throw Error(result.output);
  };
  try {
    // Staggering the leaves keeps a node with many of them from making the picture a ribbon.
    run({"unflatten", "-f", "-l3", "-ostaggered.dot", "graph.dot"});
    run({"dot", "-Tsvg", "-ograph.svg", "staggered.dot"});
  } catch (const Error& error) {
    throw Error(std::string("Graphviz could not draw the graph: ") + error.what(),
                "If it is missing, install the graphviz package.");
  }
  return read_file(folder.path() / "graph.svg");
}

std::string graphs_to_json(const std::vector<DrawnGraph>& graphs) {
  Json functions = Json::array();
  for (const DrawnGraph& graph : graphs) {
    Json nodes = Json::array();
    for (const DrawnNode& node : graph.nodes) nodes.push_back(node_json(node));
    functions.push_back({{"name", graph.function},
                         {"file", graph.location.file},
                         {"line", graph.location.range.begin.line},
                         {"nodes", std::move(nodes)}});
  }
  const Json document = {{"version", 1}, {"functions", std::move(functions)}};
  return document.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Pictures dependence_pictures(const Knowledge& knowledge, const Sources& sources,
                             const std::set<SourceLine>& lines) {
  std::vector<const Function*> functions;
  for (const auto& [id, function] : knowledge.program.functions) {
    const bool has_line = std::ranges::any_of(function->nodes, [&](const Node& node) {
      return lines.contains({function->file_of(node), node.range.begin.line});
    });
    if (has_line) functions.push_back(function.get());
  }
  const std::vector<DrawnGraph> graphs = draw_graphs(functions, knowledge, sources);
  Pictures pictures;
  for (const SourceLine& line : lines) {
    // Of a template's instantiations, the one in which failing tests ran the line most.
    const auto runs = [&](const DrawnGraph& graph) { return failing_runs(graph, line); };
    const auto best = std::ranges::max_element(graphs, {}, runs);
    if (best == graphs.end() || !runs(*best)) continue;
    DrawnGraph graph = *best;
    keep_around(graph, line);
    const std::string document = dot_to_svg(to_dot({graph}, line));
    pictures[line] = document.substr(document.find("<svg"));
  }
  return pictures;
}

}  // namespace culprit::report
