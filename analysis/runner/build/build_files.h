// What the text of build files and of the user's own build folder tells.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/support/files.h"

namespace culprit {

/// Whether an option's name means "build the tests", rather than some special kind of them.
bool names_test_switch(std::string_view name);
/// Whether it does so the other way round, as DISABLE_TESTS does.
bool is_negative_switch(std::string_view name);

/// A folder's CMakeLists.txt and the files that it leads to, without comments.
std::string read_cmake_files(const fs::path& folder);
std::string read_meson_files(const fs::path& folder);

std::optional<fs::path> find_makefile(const fs::path& folder);
/// A folder's Makefile and those that it includes by name.
std::string read_makefiles(const fs::path& folder);
/// "check", "test" or the like. Empty if there is none.
std::string find_test_target(std::string_view makefile);

struct CacheEntry {
  std::string type;
  std::string value;
};
using CMakeCache = std::map<std::string, CacheEntry>;

/// Empty if the folder is not configured.
CMakeCache read_cmake_cache(const fs::path& build_folder);

/// The arguments that would configure a new build folder like the given one.
std::vector<std::string> cmake_options_of(const fs::path& build_folder);
std::vector<std::string> meson_options_of(const fs::path& build_folder);
std::vector<std::string> configure_options_of(const fs::path& build_folder);

}  // namespace culprit
