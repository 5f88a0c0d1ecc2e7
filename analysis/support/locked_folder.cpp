#include "analysis/support/locked_folder.h"

#include <sys/file.h>

#include <cstdlib>

#include "analysis/support/trees.h"

namespace culprit {
namespace {

/// Closed if the folder cannot be locked.
Descriptor lock(const fs::path& folder, int how) {
  Descriptor descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  while (descriptor.is_open() && flock(descriptor.get(), how) != 0) {
    if (errno != EINTR) return Descriptor();
  }
  return descriptor;
}

void try_to_remove(const fs::path& folder) {
  try {
    remove_tree(folder);
  } catch (const fs::filesystem_error&) {  // NOLINT(bugprone-empty-catch): the next one retries.
  }
}

}  // namespace

LockedFolder::LockedFolder(const fs::path& parent) {
  std::error_code error;
  fs::create_directories(parent, error);
  // Keeps others from taking the new folder for abandoned before it is locked.
  const Descriptor making = lock(parent / ".", LOCK_EX);
  for (const fs::directory_entry& entry : fs::directory_iterator(parent, error)) {
    if (const Descriptor abandoned = lock(entry, LOCK_EX | LOCK_NB); abandoned.is_open()) {
      try_to_remove(entry);
    }
  }
  std::string pattern = parent / "XXXXXX";
  if (mkdtemp(pattern.data()) != nullptr) lock_ = lock(pattern, LOCK_EX);
  if (!lock_.is_open()) {
    throw Error("cannot make a folder in " + parent.string(), "Check that the disk is not full.");
  }
  path_ = pattern;
}

LockedFolder::~LockedFolder() { try_to_remove(path_); }

}  // namespace culprit
