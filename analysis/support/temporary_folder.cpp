#include "analysis/support/temporary_folder.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "analysis/support/error.h"

namespace culprit {

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  std::string pattern = parent / "culprit-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    throw Error("cannot make a folder in " + parent.string() + ": " + std::strerror(errno));
  }
  path_ = fs::canonical(pattern);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace culprit
