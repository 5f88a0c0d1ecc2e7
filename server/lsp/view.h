// A snapshot laid over the text that the user sees now. Each LSP feature is a function of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/lsp/session.h"

namespace culprit::lsp {

using report::Heat;

/// One of the best suspects, whose line has not been edited.
struct Mark {
  const Diagnosis& diagnosis;
  const Suspect& suspect;
  const TestedFile& file;
  std::uint32_t rank = 0;
  protocol::Location location;

  std::uint32_t line() const { return location.range.start.line; }
  Heat heat() const { return report::heat_of(diagnosis, suspect); }
  protocol::Target target() const { return {.uri = location.uri, .tested_line = suspect.line()}; }
  protocol::Target target(const Fix& fix) const;
};

/// Unlike a fix's number, it stays the same while the ranking changes.
std::string id_of(const Fix& fix);

/// Cheap to make, and good until the strand does anything else.
class View {
 public:
  View(const Snapshot& shown, Session& shared);

  std::optional<protocol::Location> locate(const Location& location) const;
  std::optional<protocol::Location> locate(const std::optional<SourceLine>& line) const;
  /// The steps of the suspect's dependence chain that are still there.
  std::vector<protocol::RelatedInformation> chain(const Suspect& suspect) const;
  std::vector<Mark> marks_in(const fs::path& real_path) const;
  /// Those of the mark's fixes that can be applied to the text as it is now.
  std::vector<const Fix*> fixes(const Mark& mark) const;
  /// Of one of those.
  protocol::WorkspaceEdit edit(const Fix& fix) const;

  const Snapshot& snapshot;
  Session& session;
  std::vector<Mark> marks;                  ///< Best first.
  std::vector<std::uint32_t> edited_ranks;  ///< Of the suspects that have lost their marks.
};

}  // namespace culprit::lsp
