#include "analysis/runner/project.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <optional>

#include "analysis/support/error.h"
#include "analysis/support/hash.h"
#include "analysis/support/machine.h"

namespace culprit {
namespace {

std::optional<fs::path> folder_from_environment(const char* variable) {
  const std::string value = environment_variable(variable);
  if (value.empty()) return std::nullopt;
  return fs::weakly_canonical(fs::absolute(value));
}

fs::path state_home() {
  if (const auto state = folder_from_environment("CULPRIT_STATE")) return *state;
  if (const auto cache = folder_from_environment("XDG_CACHE_HOME")) return *cache / "culprit";
  if (const auto home = folder_from_environment("HOME")) return *home / ".cache/culprit";
  throw Error("there is nowhere to keep Culprit's state", "Set CULPRIT_STATE to a folder.");
}

Project project_at(const fs::path& root) {
  // Makefiles and libtool break on spaces and the like, so the name keeps plain characters only.
  std::string name = root.filename().string().substr(0, 40);
  std::ranges::replace_if(name, [](unsigned char c) { return !std::isalnum(c) && c != '-'; }, '_');
  return {root, state_home() / fmt::format("{}-{:016x}", name, content_hash(root.native()))};
}

bool holds_any(const fs::path& folder, std::initializer_list<const char*> names) {
  std::error_code unreadable;
  return std::ranges::any_of(
      names, [&](const char* name) { return fs::exists(folder / name, unreadable); });
}

}  // namespace

Project open_project(const fs::path& folder) {
  std::error_code error;
  const fs::path root = fs::canonical(folder.empty() ? "." : folder, error);
  if (error || !fs::is_directory(root)) {
    throw Error(folder.string() + " is not a folder", "Name the folder that holds the project.");
  }
  return project_at(root);
}

Project enclosing_project(const fs::path& path) {
  fs::path start = fs::weakly_canonical(fs::absolute(path.empty() ? "." : path));
  while (!fs::is_directory(start)) start = start.parent_path();
  start = fs::canonical(start);

  for (fs::path folder = start; folder.has_relative_path(); folder = folder.parent_path()) {
    const Project project = project_at(folder);
    if (fs::exists(project.state) || holds_any(folder, {"culprit.toml"})) return project;
    if (holds_any(folder, {".git/HEAD"})) break;
  }
  // Subfolders have build files too, so the root is the outermost folder with one.
  fs::path root = start;
  for (fs::path folder = start; folder.has_relative_path(); folder = folder.parent_path()) {
    if (folder == folder_from_environment("HOME") && folder != start) break;
    if (holds_any(folder, {".git", ".hg"})) return project_at(folder);
    if (holds_any(folder, {"CMakeLists.txt", "meson.build", "configure.ac", "Makefile"})) {
      root = folder;
    }
  }
  return project_at(root);
}

}  // namespace culprit
