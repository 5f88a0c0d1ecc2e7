#include "analysis/evidence/course.h"

#include <algorithm>

#include "analysis/program/subtree.h"
#include "analysis/support/words.h"

namespace culprit {

bool is_quoted(const Vertex& vertex, std::string_view message) {
  constexpr std::size_t shortest = 6;
  return std::ranges::any_of(subtree_of(*vertex.function, vertex.node()), [&](const Syntax& each) {
    if (each.kind != "StringLiteral") return false;
    // A format is known by the text before its first gap.
    const std::string_view start =
        trim(std::string_view(each.terminal).substr(0, each.terminal.find_first_of("%{")));
    return start.size() >= shortest && has_any(message, {start});
  });
}

Course::Course(const Failure& failure, const Spectrum& passing, TraceDecoder& decoder)
    : failure(&failure), dependences(exercised_dependences(failure.trace, decoder)) {
  const std::vector<Visit>& visits = failure.trace.visits;
  visits_before_failure = visits.size();
  for (std::size_t index = 0; index < visits.size(); ++index) {
    const Meaning& meaning = decoder.meaning(visits[index].observation);
    for_each_fact(meaning, decoder, [&](Fact kind, std::uint32_t id) {
      if (kind == Fact::configuration)
        executions[decoder.configurations[id].vertex] += visits[index].count;
      if (kind != Fact::vertex || first_visit[id] != 0) return;
      first_visit[id] = index + 1;
      vertices.push_back(id);
    });
    // A crash is part of a passing death test too, so it ends only a test that crashed.
    const bool is_crash = meaning.event == Event::crash && failure.end == Failure::End::crashed;
    const bool is_open = visits_before_failure == visits.size();
    if (is_open && (meaning.event == Event::exception || (is_crash && !is_exception))) {
      stack = meaning.frames;
      is_exception = !is_crash;
    }
    if (is_open && meaning.event == Event::failure) {
      visits_before_failure = index;
      if (!meaning.frames.empty()) last_before_failure = meaning.frames.front();
    }
  }
  if (visits_before_failure == visits.size() && stack.empty() &&
      failure.end == Failure::End::returned) {
    const auto report = std::ranges::find_if(vertices, [&](VertexId id) {
      const Vertex& vertex = decoder.vertices[id];
      return passing.tests_with(Fact::line, vertex.line) == 0 && is_quoted(vertex, failure.message);
    });
    if (report != vertices.end()) {
      last_before_failure = *report;
      visits_before_failure = first_visit[*report];
    }
  }
  if (!last_before_failure && failure.trace.last) {
    last_before_failure = decoder.meaning(*failure.trace.last).position();
  }
  if (failure.end == Failure::End::hung && last_before_failure) {
    stack = {*last_before_failure};
    is_exception = false;
  }
}

}  // namespace culprit
