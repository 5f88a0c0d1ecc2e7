#include "analysis/diagnosis/definitions.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/program/proposal.h"
#include "analysis/support/text.h"

namespace culprit {
namespace {

constexpr double share_of_definition = 0.8;

std::string function_at(const SourceLine& place, const Diagnosis& diagnosis) {
  const auto holder = std::ranges::find_if(diagnosis.functions, [&](const FunctionSummary& each) {
    const auto& [file, range] = each.location;
    return file == place.file && range.begin.line <= place.line && place.line <= range.end.line;
  });
  return holder != diagnosis.functions.end() ? holder->name : "(file scope)";
}

Explanation explanation_of(const Change& change, const Suspect& use) {
  return {.sentences = {fmt::format("Changing {} to {} here makes the failing tests pass.",
                                    change.from, change.to),
                        fmt::format("It is used at line {}: {}", use.line(), use.source)},
          .chain = {{use.location, "uses the definition"}},
          .execution = use.explanation ? use.explanation->execution : std::nullopt};
}

}  // namespace

std::optional<SourceLine> definition_line(const Change& change, const ReadSource& read_source) {
  if (change.construct != definition_construct) return std::nullopt;
  const std::string text = read_source(change.line.file).substr(0, change.edits.front().offset);
  const auto before = std::ranges::count(text, '\n');
  return SourceLine{change.line.file, static_cast<std::uint32_t>(before + 1)};
}

void add_definitions(Diagnosis& diagnosis, const Findings& findings,
                     const std::vector<SourceLine>& dismissed, const ReadSource& read_source) {
  std::vector<Suspect>& suspects = diagnosis.suspects;
  const auto suspect_at = [&](const SourceLine& place) {
    return std::ranges::find_if(suspects, [&](const Suspect& each) {
      return each.line() == place.line && each.location.file == place.file;
    });
  };
  for (const Cure& cure : findings.cures) {
    if (cure.standing != Cure::Standing::verified) continue;
    const std::optional<SourceLine> place = definition_line(cure.change, read_source);
    const auto use = suspect_at(cure.change.line);
    if (!place || use == suspects.end() || suspect_at(*place) != suspects.end() ||
        std::ranges::count(dismissed, *place) > 0) {
      continue;
    }
    const std::string text = read_source(place->file);
    const std::string_view line = line_of(text, place->line);
    const auto first = static_cast<std::uint32_t>(line.find_first_not_of(" \t") + 1);
    const auto end = static_cast<std::uint32_t>(line.size() + 1);
    Suspect own = *use;
    own.location.range = {{place->line, first}, {place->line, end}};
    own.function = function_at(*place, diagnosis);
    own.source = shown_source(line);
    own.probability *= share_of_definition;
    own.explanation = explanation_of(cure.change, *use);
    use->probability -= own.probability;
    suspects.push_back(std::move(own));
    std::ranges::stable_sort(suspects, std::greater(), &Suspect::probability);
  }
}

}  // namespace culprit
