// Which of the user's files belong in the private copy.
#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>
#include <vector>

#include "analysis/runner/project.h"

namespace culprit {

struct UserFile {
  enum class Kind { file, folder, link, last = link };

  std::string path;  ///< Relative to the root.
  Kind kind = Kind::file;
  struct stat status{};
  std::string link_target;  ///< As it should read in the copy.
};

/// Whether CMake, Meson or configure has been run in a folder that holds no sources of its own.
bool is_build_folder(const fs::path& folder);

/// Leaves out version control, build folders and objects. A link that leads out of the project is
/// listed as the files that it leads to, so that nothing is written through it. Folders come before
/// their content.
std::vector<UserFile> list_user_files(const Project& project,
                                      const std::vector<std::string>& exclude);

/// Whether a file is an object, a library or a program.
bool is_compiled(const fs::path& file);

/// Relative to `folder` if the path is within it.
std::optional<fs::path> within(const fs::path& path, const fs::path& folder);

}  // namespace culprit
