// Removes all that Culprit keeps for a project.
#include "analysis/pipeline/exchange.h"
#include "analysis/pipeline/run_lock.h"

namespace culprit {
namespace {

// Builds and tests leave folders that their owner may not write to. Links are never followed.
void remove_tree(const fs::path& path, const Monitor& monitor) {
  monitor.throw_if_cancelled();
  if (fs::is_directory(fs::symlink_status(path))) {
    fs::permissions(path, fs::perms::owner_all, fs::perm_options::add);
    for (const fs::path& entry : fs::directory_iterator(path)) remove_tree(entry, monitor);
  }
  fs::remove(path);
}

}  // namespace

bool clean_project(const Project& project, const Monitor& monitor) try {
  // Moving the folder aside first means that no run ever finds half of it.
  const fs::path discarded = fs::path(project.state) += ".discarded";
  remove_tree(discarded, monitor);
  if (!fs::exists(project.state)) return false;
  const RunLock lock(project, monitor);
  fs::rename(project.state, discarded);
  remove_tree(discarded, monitor);
  return true;
} catch (const fs::filesystem_error& error) {
  throw Error("cannot remove " + error.path1().string() + ": " + error.code().message());
}

}  // namespace culprit
