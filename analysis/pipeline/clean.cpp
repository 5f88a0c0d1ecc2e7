// Removes all that Culprit keeps for a project.
#include "analysis/pipeline/exchange.h"
#include "analysis/pipeline/run_lock.h"
#include "analysis/support/trees.h"

namespace culprit {

bool clean_project(const Project& project, const Monitor& monitor) try {
  // Moving the folder aside first means that no run ever finds half of it.
  const fs::path discarded = fs::path(project.state) += ".discarded";
  remove_tree(discarded);
  if (!fs::exists(project.state)) return false;
  const RunLock lock(project, monitor);
  fs::rename(project.state, discarded);
  remove_tree(discarded);
  return true;
} catch (const fs::filesystem_error& error) {
  throw Error("cannot remove " + error.path1().string() + ": " + error.code().message());
}

}  // namespace culprit
