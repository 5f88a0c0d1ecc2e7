#include "analysis/diagnosis/chain.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace culprit {
namespace {

constexpr std::size_t most_origins = 3;
constexpr std::size_t most_effects = 4;

/// Follows dependences in the order in which the test first exercised them, towards its end.
std::vector<const Dependence*> effects_of(VertexId suspect, const Course& course,
                                          TraceDecoder& decoder) {
  const LineId line = decoder.vertices[suspect].line;
  std::map<VertexId, const Dependence*> way_in;
  const Dependence* latest = nullptr;
  for (const Dependence& dependence : course.dependences) {
    if (dependence.visit >= course.visits_before_failure) break;
    const bool from_suspect = decoder.vertices[dependence.from].line == line;
    const bool follows = from_suspect || way_in.contains(dependence.from);
    if (!follows || decoder.vertices[dependence.to].line == line) continue;
    if (way_in.try_emplace(dependence.to, &dependence).second) latest = &dependence;
  }
  const auto end = course.stack.empty() ? course.last_before_failure : course.stack.front();
  if (end && way_in.contains(*end)) latest = way_in.at(*end);
  std::vector<const Dependence*> path;
  while (latest != nullptr) {
    if (decoder.vertices[latest->from].line != decoder.vertices[latest->to].line)
      path.push_back(latest);
    const auto before = way_in.find(latest->from);
    latest = before != way_in.end() ? before->second : nullptr;
  }
  std::ranges::reverse(path);
  if (path.size() > most_effects) path.erase(path.begin() + most_effects - 1, path.end() - 1);
  return path;
}

std::string effect_message(const Dependence& effect, std::uint32_t from) {
  const std::string variable =
      effect.variable != nullptr && !effect.variable->empty() ? *effect.variable : "a value";
  switch (effect.kind) {
    case Dependence::Kind::data:
      return fmt::format("uses {} from line {}", variable, from);
    case Dependence::Kind::call:
      return fmt::format("is called from line {}", from);
    case Dependence::Kind::result:
      return fmt::format("gets the result of line {}", from);
    case Dependence::Kind::omitted:
      return fmt::format("uses {}, which line {} left as it was", variable, from);
    case Dependence::Kind::control:
      break;
  }
  return fmt::format("runs because of line {}", from);
}

}  // namespace

void add_chain(Explanation& explanation, const Occurrence& occurrence, VertexId suspect,
               const Course& course, TraceDecoder& decoder) {
  std::vector<ChainStep>& chain = explanation.chain;
  for (const Origin& origin : occurrence.origins) {
    if (origin.writers.empty() || chain.size() == most_origins) continue;
    const Vertex& writer = decoder.vertices[origin.writers.back()];
    if (writer.line == decoder.vertices[suspect].line) continue;
    chain.push_back({writer.location(), origin.name + " is written"});
  }
  explanation.origins = chain.size();
  for (const Dependence* effect : effects_of(suspect, course, decoder)) {
    const std::uint32_t from = decoder.lines[decoder.vertices[effect->from].line].line;
    chain.push_back({decoder.vertices[effect->to].location(), effect_message(*effect, from)});
  }
  const Failure& failure = *occurrence.failure;
  if (!course.stack.empty()) {
    const char* verb = course.is_exception                 ? "throws"
                       : failure.end == Failure::End::hung ? "hangs"
                                                           : "crashes";
    chain.push_back({decoder.vertices[course.stack.front()].location(), failure.name + " " + verb});
  }
  if (failure.check) {
    const Position line{failure.check->line, 0};
    chain.push_back({{failure.check->file, {line, line}}, failure.name + " fails"});
  } else if (course.stack.empty() && course.last_before_failure) {
    chain.push_back({decoder.vertices[*course.last_before_failure].location(),
                     "the last line before " + failure.name + " fails"});
  }
}

}  // namespace culprit
