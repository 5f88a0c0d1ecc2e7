// Moves blame from what is surprising to the lines that feed it, control it or stand beside it.
#include <fmt/format.h>

#include <algorithm>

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
    if (dependence.kind == Kind::control) {
      const double narrowing =
          gain(inquiry.score(Fact::line, effect), inquiry.score(Fact::line, cause));
      table.raise(cause, Signal::controls_surprise, narrowing);
      table.raise(effect, Signal::enters_rare_code, narrowing);
    }
    if (dependence.kind == Kind::omitted)
      table.raise(cause, Signal::withholds_from_surprise, gain(after, before));
    const bool is_earlier =
        course.first_visit.get(dependence.from) < course.first_visit.get(dependence.to);
    if (dependence.kind != Kind::omitted && is_earlier) {
      table.raise(effect, Signal::follows_surprise, std::min(1.0, before / after));
    }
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

/// The function is found far more often than the line, so its best line speaks for the rest.
void add_functions(const Inquiry& inquiry, SignalTable& table) {
  DenseTable<double> best;
  for (const VertexId id : inquiry.vertices) {
    double& own = best[inquiry.decoder.vertices[id].routine];
    own = std::max(own, inquiry.surprise[id]);
  }
  for (const VertexId id : inquiry.vertices) {
    const Vertex& vertex = inquiry.decoder.vertices[id];
    table.raise(vertex.line, Signal::function_surprise,
                gain(best[vertex.routine], inquiry.line_surprise[vertex.line]));
    table.raise(vertex.line, Signal::function_peak, inquiry.surprise[id] >= best[vertex.routine]);
  }
}

}  // namespace

void add_blame(const Inquiry& inquiry, SignalTable& table) {
  for (const Course& course : inquiry.courses) add_neighbours(inquiry, course, table);
  add_adjacent(inquiry, table);
  add_functions(inquiry, table);
}

}  // namespace culprit
