// How well each line, state and configuration separates failing from passing tests.
#include <algorithm>
#include <set>

#include "analysis/evidence/kinds.h"
#include "analysis/evidence/places.h"
#include "analysis/ppdg/rank_cp.h"

namespace culprit {
namespace {

void add_rank_cp(const Inquiry& inquiry, const Course& course, SignalTable& table) {
  const double share = 1 / static_cast<double>(inquiry.courses.size());
  DenseTable<std::uint8_t> seen;
  double rank = 0;
  for (const RankedNode& node : rank_cp(course.failure->trace, inquiry.ppdg)) {
    const LineId line = inquiry.line_of(node.vertex);
    if (!inquiry.passes_in_other_form(node.vertex) && std::exchange(seen[line], 1) == 0)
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

/// What passing tests never did means more, the more of them came here.
void add_novelty(const Inquiry& inquiry, VertexId id, SignalTable& table) {
  const Vertex& vertex = inquiry.decoder.vertices[id];
  const double here = inquiry.passing.tests_with(Fact::vertex, id);
  const double say = std::log1p(here) / std::log(inquiry.passing.tests() + 2);
  const auto novelty = [&](Fact kind, std::uint32_t fact) {
    const Counts counts = inquiry.counts(kind, fact);
    return counts.passing == 0 ? say * counts.failing / counts.all_failing : 0;
  };
  std::set<StateId> states;
  for (const ConfigurationId configuration : vertex.configurations) {
    const StateId state = inquiry.decoder.configurations[configuration].state;
    // The decoder also knows states that only a last green trace had.
    const bool was_seen = inquiry.failing.tests_with(Fact::state, state) > 0 ||
                          inquiry.passing.tests_with(Fact::state, state) > 0;
    if (was_seen) states.insert(state);
    table.raise(vertex.line, Signal::new_state, novelty(Fact::state, state));
    table.raise(vertex.line, Signal::new_configuration,
                novelty(Fact::configuration, configuration));
  }
  if (vertex.node().predicate && states.size() == 1) table.set(vertex.line, Signal::one_sided, 1);
}

void add_places(const Inquiry& inquiry, SignalTable& table) {
  const auto spectrum = [&](LineId line) { return inquiry.score(Fact::line, line); };
  const auto surprise = [&](LineId line) { return inquiry.line_surprise[line]; };
  const auto best_surprise = [&](const std::vector<LineId>& lines) {
    return surprise(std::ranges::max(lines, {}, surprise));
  };
  const Places by_spectrum(inquiry.lines, spectrum);
  const Places by_surprise(inquiry.lines, surprise);
  const Places functions(inquiry.functions, best_surprise);
  for (const std::vector<LineId>& lines : inquiry.functions) {
    const double place = functions.of(best_surprise(lines));
    double only_failing = 0;
    for (const LineId line : lines) only_failing += table.get(line, Signal::only_in_failures);
    for (const LineId line : lines) {
      table.set(line, Signal::spectrum_place, -std::log(by_spectrum.of(spectrum(line))));
      table.set(line, Signal::surprise_place, -std::log(by_surprise.of(surprise(line))));
      table.set(line, Signal::function_place, -std::log(place));
      table.set(line, Signal::function_only_in_failures,
                only_failing / static_cast<double>(lines.size()));
    }
  }
}

}  // namespace

void add_spectra(const Inquiry& inquiry, SignalTable& table) {
  const double top = std::ranges::max(inquiry.surprise);
  for (const VertexId id : inquiry.vertices) {
    const Vertex& vertex = inquiry.decoder.vertices[id];
    const Counts line = inquiry.counts(Fact::line, vertex.line);
    table.set(vertex.line, Signal::tarantula, tarantula(line));
    table.set(vertex.line, Signal::only_in_failures, line.passing == 0 ? 1 : 0);
    table.set(vertex.line, Signal::line_spectrum, log_score(ochiai(line)));
    table.set(vertex.line, Signal::failing_share, line.failing / line.all_failing);
    table.set(vertex.line, Signal::function_spectrum,
              log_score(inquiry.score(Fact::routine, vertex.routine)));
    table.set(vertex.line, Signal::in_every_failure, line.failing == line.all_failing ? 1 : 0);
    add_extremes(inquiry, vertex, table);
    add_novelty(inquiry, id, table);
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
  add_places(inquiry, table);
  for (const Course& course : inquiry.courses) {
    add_rank_cp(inquiry, course, table);
    add_early_surprises(inquiry, course, table);
  }
}

}  // namespace culprit
