#include "analysis/support/trees.h"

namespace culprit {
namespace {

void walk(const fs::path& folder, const std::string& prefix,
          const std::function<bool(const std::string&)>& enter) {
  if ((fs::status(folder).permissions() & fs::perms::owner_all) != fs::perms::owner_all) {
    fs::permissions(folder, fs::perms::owner_all, fs::perm_options::add);
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string path = prefix + entry.path().filename().native();
    if (enter(path) && !entry.is_symlink() && entry.is_directory()) {
      walk(entry.path(), path + "/", enter);
    }
  }
}

}  // namespace

void walk_tree(const fs::path& folder, const std::function<bool(const std::string&)>& enter) {
  walk(folder, "", enter);
}

void remove_tree(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (!error || error == std::errc::not_a_directory) return;
  walk_tree(path, [](const std::string&) { return true; });
  fs::remove_all(path);
}

}  // namespace culprit
