#include <algorithm>

#include "analysis/evidence/kinds.h"
#include "analysis/ppdg/rank_cp.h"

namespace culprit {
namespace {

void add_rank_cp(const Inquiry& inquiry, const Course& course, SignalTable& table) {
  const double share = 1 / static_cast<double>(inquiry.courses.size());
  DenseTable<std::uint8_t> seen;
  double rank = 0;
  for (const RankedNode& node : rank_cp(course.failure->trace, inquiry.ppdg)) {
    const LineId line = inquiry.line_of(node.vertex);
    if (std::exchange(seen[line], 1) == 0)
      table.add(line, Signal::rank_cp, share / std::sqrt(++rank));
  }
}

/// What goes wrong first is likelier to be the cause than what goes wrong after it.
void add_early_surprises(const Inquiry& inquiry, const Course& course, SignalTable& table) {
  constexpr double nearly = 0.8;
  const double share = 1 / static_cast<double>(inquiry.courses.size());
  const double bar = nearly * std::ranges::max(inquiry.surprise);
  DenseTable<std::uint8_t> seen;
  double rank = 0;
  for (const Visit& visit : course.failure->trace.visits) {
    for (const ConfigurationId id : inquiry.decoder.meaning(visit.observation).configurations) {
      const Configuration& configuration = inquiry.decoder.configurations[id];
      const LineId line = inquiry.line_of(configuration.vertex);
      const double score = std::max(inquiry.score(Fact::configuration, id),
                                    inquiry.score(Fact::state, configuration.state));
      if (score >= bar && std::exchange(seen[line], 1) == 0)
        table.add(line, Signal::early_surprise, share / ++rank);
    }
  }
}

/// A fault's own state is often in every failing test, or in hardly any passing one.
void add_extremes(const Inquiry& inquiry, const Vertex& vertex, SignalTable& table) {
  const double by_line = inquiry.score(Fact::line, vertex.line);
  for (const ConfigurationId id : vertex.configurations) {
    for (const Counts& counts :
         {inquiry.counts(Fact::configuration, id),
          inquiry.counts(Fact::state, inquiry.decoder.configurations[id].state)}) {
      if (counts.failing == counts.all_failing) {
        table.raise(vertex.line, Signal::necessary_gain, gain(ochiai(counts), by_line));
      }
      table.raise(vertex.line, Signal::sufficient,
                  counts.failing / (counts.failing + counts.passing + 1));
    }
  }
}

}  // namespace

void add_spectra(const Inquiry& inquiry, SignalTable& table) {
  const double top = std::ranges::max(inquiry.surprise);
  for (const VertexId id : inquiry.vertices) {
    const Vertex& vertex = inquiry.decoder.vertices[id];
    const Counts line = inquiry.counts(Fact::line, vertex.line);
    table.set(vertex.line, Signal::line_spectrum, log_score(ochiai(line)));
    table.set(vertex.line, Signal::failing_share, line.failing / line.all_failing);
    table.set(vertex.line, Signal::function_spectrum,
              log_score(inquiry.score(Fact::routine, vertex.routine)));
    table.set(vertex.line, Signal::in_every_failure, line.failing == line.all_failing ? 1 : 0);
    add_extremes(inquiry, vertex, table);
    table.raise(vertex.line, Signal::peak, inquiry.surprise[id] >= top ? 1 : 0);
    double by_state = inquiry.score(Fact::vertex, id);
    for (const ConfigurationId configuration : vertex.configurations) {
      by_state =
          std::max(by_state,
                   inquiry.score(Fact::state, inquiry.decoder.configurations[configuration].state));
    }
    table.raise(vertex.line, Signal::state_gain, gain(by_state, ochiai(line)));
    table.raise(vertex.line, Signal::configuration_gain, gain(inquiry.surprise[id], ochiai(line)));
  }
  for (const Course& course : inquiry.courses) {
    add_rank_cp(inquiry, course, table);
    add_early_surprises(inquiry, course, table);
  }
}

}  // namespace culprit
