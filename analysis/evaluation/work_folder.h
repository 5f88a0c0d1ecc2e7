// The folder in which evaluations keep what they have learned, under keys made from content.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "analysis/evaluation/bug.h"
#include "analysis/runner/build/user_files.h"

namespace culprit::evaluation {

/// Thread-safe, and any number of processes may use one folder.
class WorkFolder {
 public:
  /// Empty for the default, which is beside the state of projects. Throws Error if it is unusable.
  explicit WorkFolder(const fs::path& path);

  const fs::path& path() const { return path_; }
  fs::path file(std::string_view kind, std::uint64_t key) const;

  /// A kill leaves the old content or the new.
  void save(const fs::path& file, std::string_view bytes) const;

  /// The files that a run of the folder would copy, sorted.
  std::vector<UserFile> list(const fs::path& folder,
                             const std::vector<std::string>& exclude = {}) const;

  /// Stands for all that decides a version's verdicts: its files, arguments and time limit.
  std::uint64_t version_key(const Bug& bug, const Overlay& overlay);
  /// Stands for all of a case but its name, its group and its faults.
  std::uint64_t evidence_key(const Bug& bug);

 private:
  std::uint64_t folder_hash(const fs::path& folder);
  std::uint64_t read_folder_hash(const fs::path& folder) const;

  fs::path path_;
  std::mutex mutex_;
  std::map<fs::path, std::uint64_t> hashes_;
};

}  // namespace culprit::evaluation
