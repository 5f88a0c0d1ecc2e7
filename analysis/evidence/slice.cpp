// How near each line is to the failure, along dependences and in time.
#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>

#include "analysis/evidence/kinds.h"

namespace culprit {
namespace {

/// The fewest steps from line to line by which the failure depends on each line.
std::map<LineId, unsigned> slice_of(const Inquiry& inquiry, const Course& course) {
  std::multimap<VertexId, VertexId> causes;
  for (const Dependence& dependence : course.dependences) {
    if (dependence.visit < course.visits_before_failure)
      causes.emplace(dependence.to, dependence.from);
  }
  std::deque<std::pair<VertexId, unsigned>> pending;
  for (const VertexId frame : course.stack) pending.emplace_back(frame, 0);
  if (const auto last = course.last_before_failure) {
    // A last line that calls out, as to print, is the failure. Any other is one step before it.
    pending.emplace_back(*last, inquiry.decoder.vertices[*last].node().callees.empty() ? 1 : 0);
  }
  std::map<LineId, unsigned> distances;
  DenseTable<std::uint8_t> seen;
  while (!pending.empty()) {
    const auto [vertex, distance] = pending.front();
    pending.pop_front();
    if (std::exchange(seen[vertex], 1) != 0) continue;
    distances.try_emplace(inquiry.line_of(vertex), distance);
    for (auto [cause, end] = causes.equal_range(vertex); cause != end; ++cause) {
      if (inquiry.line_of(cause->second) == inquiry.line_of(vertex)) {
        pending.emplace_front(cause->second, distance);
      } else {
        pending.emplace_back(cause->second, distance + 1);
      }
    }
  }
  return distances;
}

/// How few new things the test did between a line's first, or last, new behaviour and its failure.
void add_lateness(const Inquiry& inquiry, const Course& course, SignalTable& table) {
  const double share = 1 / static_cast<double>(inquiry.courses.size());
  const auto end = static_cast<double>(course.visits_before_failure);
  std::map<LineId, std::pair<double, double>> spans;
  for (std::size_t visit = 0; visit < course.visits_before_failure; ++visit) {
    const Meaning& meaning =
        inquiry.decoder.meaning(course.failure->trace.visits[visit].observation);
    for_each_fact(meaning, inquiry.decoder, [&](Fact kind, std::uint32_t line) {
      if (kind == Fact::line) spans.try_emplace(line, visit, visit).first->second.second = visit;
    });
  }
  constexpr double few = 10;
  const auto lateness = [&](double visit) { return std::log((end + few) / (end - visit + few)); };
  for (const auto& [line, span] : spans) {
    table.add(line, Signal::begun_late, share * lateness(span.first));
    table.add(line, Signal::changed_late, share * lateness(span.second));
  }
}

void add_course(const Inquiry& inquiry, const Course& course, SignalTable& table) {
  const double share = 1 / static_cast<double>(inquiry.courses.size());
  const auto slice = slice_of(inquiry, course);
  for (const auto& [line, distance] : slice) {
    table.add(line, Signal::in_slice, share);
    table.add(line, Signal::at_failure, distance == 0 ? share : 0);
    table.add(line, Signal::near_failure, share / (1 + distance));
  }

  for (const VertexId vertex : course.vertices) {
    const double when =
        std::min<double>(course.first_visit.get(vertex), course.visits_before_failure);
    table.raise(inquiry.line_of(vertex), Signal::recency,
                when / (1.0 + course.visits_before_failure));
  }
  DenseTable<std::uint8_t> seen;
  for (const VertexId vertex : course.vertices) {
    const LineId line = inquiry.line_of(vertex);
    if (std::exchange(seen[line], 1) != 0 ||
        course.first_visit.get(vertex) <= course.visits_before_failure)
      continue;
    table.add(line, Signal::after_failure, share);
    table.say(line, Signal::after_failure, [&course] {
      return course.failure->name + " had already gone wrong when this first ran.";
    });
  }

  for (const Dependence& dependence : course.dependences) {
    if (dependence.kind != Dependence::Kind::omitted ||
        !slice.contains(inquiry.line_of(dependence.to)))
      continue;
    table.raise(
        inquiry.line_of(dependence.from), Signal::branch_not_taken, 1, [&inquiry, &dependence] {
          return fmt::format("The branch not taken would have set {}, which {} uses.",
                             dependence.variable->empty() ? "a value" : *dependence.variable,
                             inquiry.place(dependence.to, dependence.from));
        });
  }
}

}  // namespace

void add_slice(const Inquiry& inquiry, SignalTable& table) {
  for (const Course& course : inquiry.courses) {
    add_course(inquiry, course, table);
    add_lateness(inquiry, course, table);
  }
}

}  // namespace culprit
