// Keeps the private copy equal to the user's tree, plus what the last build made.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "analysis/runner/build/user_files.h"
#include "analysis/support/codec.h"
#include "analysis/support/progress.h"

namespace culprit {

/// What has happened to the copy since the last build that succeeded.
struct Changes {
  bool built = false;  ///< Whether all that the last build made is there.
  std::vector<std::string> edited;
  std::vector<std::string> added;
  std::vector<std::string> removed;

  bool any() const { return !built || !edited.empty() || !added.empty() || !removed.empty(); }
  CULPRIT_FIELDS(built, edited, added, removed)
};

class PrivateCopy {
 public:
  PrivateCopy(Project project, std::vector<std::string> exclude, const Monitor& monitor);

  /// Copies what differs, and removes what tests have left since the last build. A file that is
  /// copied again gets the present time, whatever time the user's has, so builds notice it.
  void update();
  /// Removes the copy, and so all that was built in it.
  void discard();
  /// Takes what the build has made or changed as the state to which later updates return.
  void accept_build();

  const Changes& changes() const { return manifest_.changes; }
  /// Whether the copy holds nothing from an earlier run.
  bool is_fresh() const { return fresh_; }
  std::map<std::string, std::uint64_t> hashes() const;
  std::uint64_t layout() const { return layout_; }

 private:
  struct Entry {
    std::string path;
    UserFile::Kind kind = UserFile::Kind::file;
    std::uint64_t hash = 0;
    std::uint64_t user_stamp = 0;  ///< Zero if it was too recent to trust.
    std::uint64_t copy_stamp = 0;
    bool compiled = false;
    bool rebuilt = false;  ///< The build has replaced the copy's content.

    CULPRIT_FIELDS(path, kind, hash, user_stamp, copy_stamp, compiled, rebuilt)
  };
  struct Manifest {
    std::vector<Entry> entries;
    /// Sorted. All in the copy after the last build; empty if that did not finish.
    std::vector<std::string> after_build;
    Changes changes;

    CULPRIT_FIELDS(entries, after_build, changes)
  };

  void remove_leftovers();
  Entry update_file(const UserFile& file, const Entry* known);
  Entry update_other(const UserFile& file, const Entry* known);
  fs::path manifest_path() const { return project_.state / "source.manifest"; }

  Project project_;
  std::vector<std::string> exclude_;
  const Monitor& monitor_;
  Manifest manifest_;
  std::uint64_t layout_ = 0;
  bool fresh_ = false;
};

}  // namespace culprit
