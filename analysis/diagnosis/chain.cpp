#include "analysis/diagnosis/chain.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace culprit {
namespace {

constexpr std::size_t most_origins = 3;
constexpr std::size_t most_effects = 4;

/// Follows dependences in the order in which the test first exercised them, towards its end.
std::vector<const Dependence*> effects_of(const Occurrence& occurrence, VertexId suspect,
                                          const std::vector<Dependence>& dependences,
                                          TraceDecoder& decoder) {
  const LineId line = decoder.vertices[suspect].line;
  std::map<VertexId, const Dependence*> way_in;
  const Dependence* latest = nullptr;
  for (const Dependence& dependence : dependences) {
    const bool from_suspect = decoder.vertices[dependence.from].line == line;
    const bool follows = from_suspect || way_in.contains(dependence.from);
    if (!follows || decoder.vertices[dependence.to].line == line) continue;
    if (way_in.try_emplace(dependence.to, &dependence).second) latest = &dependence;
  }
  if (const auto last = occurrence.failure->trace.last) {
    const auto end = decoder.meaning(*last).position();
    if (end && way_in.contains(*end)) latest = way_in.at(*end);
  }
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

}  // namespace

std::vector<ChainStep> trace_chain(const Occurrence& occurrence, VertexId suspect,
                                   const std::vector<Dependence>& dependences,
                                   TraceDecoder& decoder) {
  std::vector<ChainStep> chain;
  for (const Origin& origin : occurrence.origins) {
    if (origin.writers.empty() || chain.size() == most_origins) continue;
    const Vertex& writer = decoder.vertices[origin.writers.back()];
    if (writer.line == decoder.vertices[suspect].line) continue;
    chain.push_back({writer.location(), origin.name + " is written"});
  }
  for (const Dependence* effect : effects_of(occurrence, suspect, dependences, decoder)) {
    const std::uint32_t from = decoder.lines[decoder.vertices[effect->from].line].line;
    std::string message = fmt::format("runs because of line {}", from);
    if (effect->variable != nullptr) {
      message = fmt::format("uses {} from line {}",
                            effect->variable->empty() ? "a value" : *effect->variable, from);
    }
    chain.push_back({decoder.vertices[effect->to].location(), std::move(message)});
  }
  const Failure& failure = *occurrence.failure;
  const auto end =
      failure.trace.last ? decoder.meaning(*failure.trace.last).position() : std::nullopt;
  if (failure.check) {
    const Position line{failure.check->line, 0};
    chain.push_back({{failure.check->file, {line, line}}, failure.name + " fails"});
  } else if (end) {
    chain.push_back({decoder.vertices[*end].location(),
                     failure.stopped_short ? failure.name + " gets no further"
                                           : "the last line that " + failure.name + " runs"});
  }
  return chain;
}

}  // namespace culprit
