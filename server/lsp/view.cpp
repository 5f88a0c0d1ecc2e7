#include "server/lsp/view.h"

#include <algorithm>
#include <iterator>

#include "analysis/support/text.h"

namespace culprit::lsp {

Heat Mark::heat() const {
  if (suspect.probability >= 0.25) return Heat::high;
  // However thin the evidence, the best guess must be seen.
  return suspect.probability >= 0.05 || rank == 1 ? Heat::medium : Heat::low;
}

View::View(const Snapshot& shown, Session& shared) : snapshot(shown), session(shared) {
  const std::vector<Suspect>& suspects = snapshot.diagnosis().suspects;
  const std::size_t count = std::min<std::size_t>(suspects.size(), session.settings.top);
  for (std::uint32_t rank = 1; rank <= count; ++rank) {
    const Suspect& suspect = suspects[rank - 1];
    if (const std::optional<protocol::Location> location = locate(suspect.location)) {
      marks.push_back({suspect, *snapshot.file_named(suspect.location.file), rank, *location});
    } else {
      edited_ranks.push_back(rank);
    }
  }
}

std::optional<protocol::Location> View::locate(const Location& location) const {
  const TestedFile* file = snapshot.file_named(location.file);
  return file == nullptr ? std::nullopt : session.documents.locate(*file, location.range);
}

std::optional<protocol::Location> View::locate(const std::optional<SourceLine>& line) const {
  return line ? locate(Location{line->file, {.begin = {.line = line->line}}}) : std::nullopt;
}

std::vector<protocol::RelatedInformation> View::chain(const Suspect& suspect) const {
  std::vector<protocol::RelatedInformation> steps;
  if (!suspect.explanation) return steps;
  for (const ChainStep& step : suspect.explanation->chain) {
    const std::optional<protocol::Location> location = locate(step.location);
    if (location) steps.push_back({*location, printable(step.message)});
  }
  // An exception or a crash leaves no failing check, so the chain ends at the test.
  const std::optional<Execution>& execution = suspect.explanation->execution;
  for (const TestCase& test : snapshot.diagnosis().tests) {
    if (!execution || test.name != execution->test || test.failure) continue;
    const std::optional<protocol::Location> location = locate(test.definition);
    if (location) steps.push_back({*location, printable(test.name) + " fails"});
  }
  return steps;
}

std::vector<Mark> View::marks_in(const fs::path& real_path) const {
  std::vector<Mark> found;
  std::ranges::copy_if(marks, std::back_inserter(found),
                       [&](const Mark& mark) { return mark.file.path == real_path; });
  return found;
}

}  // namespace culprit::lsp
