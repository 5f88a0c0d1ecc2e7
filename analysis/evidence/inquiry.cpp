#include "analysis/evidence/inquiry.h"

#include <algorithm>

#include "analysis/ppdg/phrases.h"

namespace culprit {

Inquiry::Inquiry(const Background& background, FailureGroup group)
    : Background(background),
      decoder(ppdg.decoder()),
      failures(std::move(group)),
      failing(decoder) {
  constexpr std::size_t most_courses = 12;
  for (const Failure* failure : failures) failing.add_test(failure->trace);
  const std::size_t count = std::min(most_courses, failures.size());
  for (std::size_t i = 0; i < count; ++i)
    courses.emplace_back(*failures[i * failures.size() / count], passing, decoder);

  borrow_passing_tests();
  surprise.resize(decoder.vertices.size());
  line_surprise.resize(decoder.lines.size());
  line_vertex.resize(decoder.lines.size());
  DenseTable<std::size_t> function_of;
  for (VertexId id = 0; id < decoder.vertices.size(); ++id) {
    if (failing.tests_with(Fact::vertex, id) == 0) continue;
    vertices.push_back(id);
    if (line_surprise[line_of(id)] == 0) {
      std::size_t& function = function_of[decoder.vertices[id].routine];
      if (function == 0) functions.resize(function = functions.size() + 1);
      functions[function - 1].push_back(lines.emplace_back(line_of(id)));
      line_vertex[line_of(id)] = id;
    }
    double best = score(Fact::vertex, id);
    for (const ConfigurationId configuration : decoder.vertices[id].configurations) {
      best = std::max({best, score(Fact::configuration, configuration),
                       score(Fact::state, decoder.configurations[configuration].state)});
    }
    surprise[id] = best;
    line_surprise[line_of(id)] = std::max(line_surprise[line_of(id)], best);
  }
  for (std::vector<LineId>& own : functions)
    std::ranges::sort(own, {},
                      [&](LineId line) -> const SourceLine& { return decoder.lines[line]; });
}

void Inquiry::borrow_passing_tests() {
  const auto borrowed = [&](Fact kind) -> auto& {
    return borrowed_[static_cast<std::size_t>(kind)];
  };
  DenseTable<std::uint8_t> has_passed;  // By a graph's first vertex.
  for (VertexId id = 0; id < decoder.vertices.size(); ++id) {
    if (passing.tests_with(Fact::vertex, id) > 0) has_passed[decoder.sibling(id, 0)] = 1;
  }
  for (VertexId id = 0; id < decoder.vertices.size(); ++id) {
    const std::uint32_t tests = passing.tests_with(Fact::line, line_of(id));
    if (tests == 0 || has_passed.get(decoder.sibling(id, 0)) != 0 ||
        passing.tests_with(Fact::routine, decoder.vertices[id].routine) == 0) {
      continue;
    }
    borrowed(Fact::vertex)[id] = tests;
    for (const ConfigurationId configuration : decoder.vertices[id].configurations) {
      borrowed(Fact::configuration)[configuration] = tests;
      borrowed(Fact::state)[decoder.configurations[configuration].state] = tests;
    }
  }
  for (FlowId id = 0; id < decoder.flows.size(); ++id) {
    const auto of = [&](VertexId vertex) { return borrowed(Fact::vertex).get(vertex); };
    const std::uint32_t tests =
        std::max(of(decoder.flows[id].reader), of(decoder.flows[id].writer));
    if (tests > 0) borrowed(Fact::flow)[id] = tests;
  }
}

std::string Inquiry::place(VertexId vertex, VertexId seen_from) const {
  return place_phrase(decoder.vertices[vertex].location(), decoder.lines[line_of(seen_from)].file);
}

}  // namespace culprit
