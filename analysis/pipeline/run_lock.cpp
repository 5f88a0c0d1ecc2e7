#include "analysis/pipeline/run_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <thread>
#include <utility>

#include "analysis/pipeline/checkout.h"

namespace culprit {
namespace {

[[noreturn]] void fail(const fs::path& state, const std::string& reason) {
  throw Error("cannot keep state in " + state.string() + ": " + reason,
              "Set CULPRIT_STATE to a folder that you can write to, with space to spare.");
}

/// `culprit clean` may have removed the file between our opening and locking it.
bool is_still_at(int descriptor, const fs::path& path) {
  struct stat held{};
  struct stat named{};
  return fstat(descriptor, &held) == 0 && stat(path.c_str(), &named) == 0 &&
         held.st_ino == named.st_ino;
}

}  // namespace

RunLock::RunLock(const Project& project, const Monitor& monitor) {
  const fs::path path = project.state / "lock";
  for (bool has_waited = false;;) {
    std::error_code error;
    fs::create_directories(project.state, error);
    if (error) fail(project.state, error.message());
    descriptor_ = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor_ < 0) fail(project.state, std::strerror(errno));
    const int refusal = flock(descriptor_, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
    if (refusal == 0 && is_still_at(descriptor_, path)) return;
    close(descriptor_);
    if (refusal != 0 && refusal != EWOULDBLOCK) fail(project.state, std::strerror(refusal));

    if (!std::exchange(has_waited, true)) {
      monitor.note("Waiting for another run of this project to finish.");
      write_file(project.state / "waiting", "");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    monitor.throw_if_cancelled();
  }
}

std::uint64_t RunLock::waiting_stamp(const Project& project) {
  return file_stamp(project.state / "waiting");
}

// Unlocking comes first because a child between fork and exec shares the descriptor.
RunLock::~RunLock() {
  flock(descriptor_, LOCK_UN);
  close(descriptor_);
}

}  // namespace culprit
