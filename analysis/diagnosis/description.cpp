#include "analysis/diagnosis/description.h"

namespace culprit {

tpp::Suspects describe(const Inquiry& inquiry, const SignalTable& table,
                       const std::function<double(const SignalRow&)>& log_prior) {
  const std::deque<Vertex>& vertices = inquiry.decoder.vertices;
  // Lambdas and instantiations share lines with other functions. The first that ran stands for all.
  const auto owner = [&](LineId line) { return vertices[inquiry.line_vertex[line]].function; };
  std::vector<std::vector<std::uint32_t>> constructs(inquiry.decoder.lines.size());
  for (const VertexId id : inquiry.vertices) {
    const Vertex& vertex = vertices[id];
    if (vertex.function == owner(vertex.line))
      constructs[vertex.line].push_back(vertex.node().syntax);
  }

  tpp::Suspects suspects;
  suspects.signals.reserve(inquiry.lines.size() * signal_count);
  std::vector<std::vector<std::uint32_t>> lines;
  for (std::size_t i = 0; i < inquiry.lines.size(); ++i) {
    const LineId line = inquiry.lines[i];
    const SignalRow& row = table.row(line);
    suspects.signals.insert(suspects.signals.end(), row.begin(), row.end());
    suspects.log_priors.push_back(log_prior(row));
    lines.push_back(std::move(constructs[line]));
    if (i + 1 < inquiry.lines.size() && owner(inquiry.lines[i + 1]) == owner(line)) continue;
    suspects.trees.push_back(tpp::parse_tree(owner(line)->syntax, lines));
    lines.clear();
  }
  return suspects;
}

}  // namespace culprit
