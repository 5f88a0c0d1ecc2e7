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
    courses.emplace_back(*failures[i * failures.size() / count], decoder);

  surprise.resize(decoder.vertices.size());
  line_surprise.resize(decoder.lines.size());
  for (VertexId id = 0; id < decoder.vertices.size(); ++id) {
    if (failing.tests_with(Fact::vertex, id) == 0) continue;
    vertices.push_back(id);
    double best = score(Fact::vertex, id);
    for (const ConfigurationId configuration : decoder.vertices[id].configurations) {
      best = std::max({best, score(Fact::configuration, configuration),
                       score(Fact::state, decoder.configurations[configuration].state)});
    }
    surprise[id] = best;
    line_surprise[line_of(id)] = std::max(line_surprise[line_of(id)], best);
  }
}

std::string Inquiry::place(VertexId vertex, VertexId seen_from) const {
  return place_phrase(decoder.vertices[vertex].location(), decoder.lines[line_of(seen_from)].file);
}

}  // namespace culprit
