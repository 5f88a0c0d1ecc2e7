#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/evidence/kinds.h"

namespace culprit {
namespace {

using Kind = Dependence::Kind;

void add_neighbours(const Inquiry& inquiry, const Course& course, SignalTable& table) {
  for (const Dependence& dependence : course.dependences) {
    const LineId cause = inquiry.line_of(dependence.from);
    const LineId effect = inquiry.line_of(dependence.to);
    if (cause == effect) continue;
    const double before = inquiry.line_surprise[cause];
    const double after = inquiry.line_surprise[effect];
    if (dependence.kind == Kind::data) {
      table.raise(cause, Signal::used_by_surprise, gain(after, before), [&inquiry, &dependence] {
        return fmt::format("{} goes from here to {}, where the failing run stands out more.",
                           dependence.variable->empty() ? "A value" : *dependence.variable,
                           inquiry.place(dependence.to, dependence.from));
      });
    }
    const bool is_earlier =
        course.first_visit.get(dependence.from) < course.first_visit.get(dependence.to);
    if (dependence.kind != Kind::omitted && is_earlier) {
      table.raise(effect, Signal::follows_surprise, std::min(1.0, before / after));
    }
  }
}

/// Each line hands its blame to the lines that it depends on, in equal parts, a few times over.
void spread_blame(const Inquiry& inquiry, const Course& course, std::vector<double>& received) {
  constexpr int rounds = 4;
  constexpr double kept_per_round = 0.7;
  std::set<std::pair<LineId, LineId>> edges;
  for (const Dependence& dependence : course.dependences) {
    const std::pair edge(inquiry.line_of(dependence.from), inquiry.line_of(dependence.to));
    if (edge.first != edge.second && dependence.visit < course.visits_before_failure)
      edges.insert(edge);
  }
  std::vector<double> causes(received.size());
  for (const auto& [cause, effect] : edges) ++causes[effect];
  const double top = std::ranges::max(inquiry.line_surprise);
  std::vector<double> blame(received.size());
  for (LineId line = 0; line < blame.size(); ++line)
    blame[line] = std::pow(inquiry.line_surprise[line] / top, 4);
  for (int round = 0; round < rounds; ++round) {
    std::vector<double> handed(received.size());
    for (const auto& [cause, effect] : edges)
      handed[cause] += kept_per_round * blame[effect] / causes[effect];
    for (LineId line = 0; line < blame.size(); ++line) received[line] += handed[line];
    blame = std::move(handed);
  }
}

/// Missing code leaves no node, and shows only in the lines around it.
void add_adjacent(const Inquiry& inquiry, SignalTable& table) {
  for (std::size_t i = 1; i < inquiry.vertices.size(); ++i) {
    const Vertex& first = inquiry.decoder.vertices[inquiry.vertices[i - 1]];
    const Vertex& second = inquiry.decoder.vertices[inquiry.vertices[i]];
    if (first.function != second.function) continue;
    for (const auto [own, other] :
         {std::pair(first.line, second.line), std::pair(second.line, first.line)}) {
      table.raise(own, Signal::beside_surprise,
                  gain(inquiry.line_surprise[other], inquiry.line_surprise[own]));
    }
  }
}

}  // namespace

void add_blame(const Inquiry& inquiry, SignalTable& table) {
  std::vector<double> received(inquiry.line_surprise.size());
  for (const Course& course : inquiry.courses) {
    add_neighbours(inquiry, course, table);
    spread_blame(inquiry, course, received);
  }
  for (LineId line = 0; line < received.size(); ++line) {
    table.set(line, Signal::blame, std::log1p(10 * received[line] / inquiry.courses.size()));
  }
  add_adjacent(inquiry, table);
}

}  // namespace culprit
