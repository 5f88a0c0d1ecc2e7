// A new, private folder that goes away with all that is in it.
#pragma once

#include "analysis/support/files.h"

namespace culprit {

class TemporaryFolder {
 public:
  /// Throws Error if it cannot be made.
  explicit TemporaryFolder(const fs::path& parent = fs::temp_directory_path());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace culprit
