#include "server/lsp/view.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "analysis/support/hash.h"
#include "analysis/support/text.h"

namespace culprit::lsp {

protocol::Target Mark::target(const Fix& fix) const {
  protocol::Target named = target();
  named.fix = id_of(fix);
  return named;
}

std::string id_of(const Fix& fix) { return fmt::format("{:016x}", content_hash(fix.diff)); }

View::View(const Snapshot& shown, Session& shared) : snapshot(shown), session(shared) {
  const std::vector<Suspect>& suspects = snapshot.diagnosis().suspects;
  const std::size_t count = std::min<std::size_t>(suspects.size(), session.settings.top);
  for (std::uint32_t rank = 1; rank <= count; ++rank) {
    const Suspect& suspect = suspects[rank - 1];
    if (const std::optional<protocol::Location> location = locate(suspect.location)) {
      marks.push_back({snapshot.diagnosis(), suspect, *snapshot.file_named(suspect.location.file),
                       rank, *location});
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

std::vector<const Fix*> View::fixes(const Mark& mark) const {
  std::vector<const Fix*> found;
  for (const Fix& fix : mark.suspect.fixes) {
    if (mark.file.fixes.contains(&fix)) found.push_back(&fix);
  }
  if (!found.empty() && !session.documents.is_as_tested(mark.file)) found.clear();
  return found;
}

protocol::WorkspaceEdit View::edit(const Fix& fix) const {
  const TestedFile& file = *snapshot.file_named(fix.file);
  protocol::WorkspaceEdit whole = session.documents.workspace_edit(file, file.fixes.at(&fix));
  if (!session.capabilities.versioned_edits) whole.version.reset();
  return whole;
}

}  // namespace culprit::lsp
