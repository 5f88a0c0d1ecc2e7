// How one build differs from the last, in the terms in which traces can be checked.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_set>

#include "analysis/store/snapshot.h"

namespace culprit {

struct BinaryChange {
  /// Something changed that no probe watches, so that any test that ran the binary may differ.
  bool unwatched = false;
  /// It has test functions that it did not have, and so perhaps new cases.
  bool new_tests = false;
  /// Functions that are gone, or in whose place another may now run.
  std::unordered_set<FunctionId> functions;
};

struct BuildChanges {
  /// Why no earlier result holds, if that is so: "data/words.txt changed".
  std::optional<std::string> everything;
  /// Likewise, for all the results of some program.
  std::optional<std::string> whole_program;
  /// The user's files that were edited, added or removed.
  std::set<std::string> files;
  std::map<std::string, BinaryChange> binaries;

  bool none() const { return !everything && files.empty() && binaries.empty(); }
};

/// Of `after`, only the manifest and the program count.
BuildChanges find_changes(const Snapshot& before, const Snapshot& after);

}  // namespace culprit
