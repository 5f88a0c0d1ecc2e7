// A temporary folder that goes away even if its process is killed: the next one removes it.
#pragma once

#include "analysis/support/descriptor.h"

namespace culprit {

class LockedFolder {
 public:
  /// Makes `parent`, which is for such folders alone, and removes those in it that nobody holds.
  /// Throws Error if it cannot make the new one.
  explicit LockedFolder(const fs::path& parent);
  LockedFolder(const LockedFolder&) = delete;
  LockedFolder& operator=(const LockedFolder&) = delete;
  ~LockedFolder();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
  Descriptor lock_;
};

}  // namespace culprit
