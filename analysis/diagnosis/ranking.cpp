#include "analysis/diagnosis/ranking.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/ppdg/rank_cp.h"
#include "analysis/support/hash.h"

namespace culprit {
namespace {

using Lines = std::map<LineId, RankedLine>;

/// The configuration of a line that says most: the one that best separates failing from passing
/// tests, then the one whose state alone does, then a predicate's, then the least probable.
auto interest(const Inquiry& inquiry, ConfigurationId id) {
  const Configuration& configuration = inquiry.decoder.configurations[id];
  return std::tuple(inquiry.score(Fact::configuration, id),
                    inquiry.score(Fact::state, configuration.state),
                    inquiry.decoder.vertices[configuration.vertex].node().predicate.has_value(),
                    -inquiry.ppdg.probability(id));
}

Lines find_lines(const Inquiry& inquiry) {
  Lines lines;
  for (const VertexId id : inquiry.vertices) {
    const Vertex& vertex = inquiry.decoder.vertices[id];
    RankedLine& line =
        lines.try_emplace(vertex.line, RankedLine{vertex.line, id, {}}).first->second;
    if (vertex.node().kind == Node::Kind::loop) continue;
    for (const ConfigurationId configuration : vertex.configurations) {
      if (inquiry.failing.tests_with(Fact::configuration, configuration) == 0) continue;
      if (!line.configuration ||
          interest(inquiry, configuration) > interest(inquiry, *line.configuration)) {
        line.vertex = id;
        line.configuration = configuration;
      }
    }
  }
  return lines;
}

/// The paper ranks for one failing test. A line takes the place of its best node.
void score_by_rank_cp(const Inquiry& inquiry, Lines& lines) {
  const Failure& failure = *inquiry.failures.front();
  const std::vector<RankedNode> nodes = rank_cp(failure.trace, inquiry.ppdg);
  for (std::size_t place = nodes.size(); place-- > 0;) {
    RankedLine& line = lines.at(inquiry.decoder.vertices[nodes[place].vertex].line);
    line.vertex = nodes[place].vertex;
    line.configuration = nodes[place].configuration;
    line.score = 1 / static_cast<double>(place + 1);
  }
}

double by_formula(Method method, const Counts& counts) {
  if (method == Method::tarantula) return tarantula(counts);
  if (method == Method::dstar) return dstar(counts);
  return method == Method::op2 ? op2(counts) : ochiai(counts);
}

/// A formula's score has no scale, so weights fall with rank, and ties weigh the same.
void weigh_by_rank(std::vector<RankedLine>& ranked) {
  for (std::size_t begin = 0, end = 0; begin < ranked.size(); begin = end) {
    while (end < ranked.size() && ranked[end].score == ranked[begin].score) ++end;
    const double mean_rank = static_cast<double>(begin + 1 + end) / 2;
    for (std::size_t i = begin; i < end; ++i) ranked[i].weight = 1 / mean_rank;
  }
}

}  // namespace

std::vector<RankedLine> rank_lines(const Inquiry& inquiry, Method method, const Fusion* fusion) {
  Lines lines = find_lines(inquiry);
  if (is_learned(method)) {
    for (auto& [id, line] : lines) line.score = fusion->score(id);
  } else if (method == Method::rankcp) {
    score_by_rank_cp(inquiry, lines);
  } else {
    for (auto& [id, line] : lines) line.score = by_formula(method, inquiry.counts(Fact::line, id));
  }

  std::vector<RankedLine> ranked;
  ranked.reserve(lines.size());
  for (const auto& [id, line] : lines) ranked.push_back(line);
  std::ranges::sort(ranked, std::greater(), [&](const RankedLine& line) {
    const SourceLine& place = inquiry.decoder.lines[line.line];
    return std::pair(line.score, content_hash(place.file, place.line));
  });
  if (is_learned(method)) {
    for (RankedLine& line : ranked) line.weight = std::exp(line.score - ranked.front().score);
  } else {
    weigh_by_rank(ranked);
  }
  return ranked;
}

}  // namespace culprit
