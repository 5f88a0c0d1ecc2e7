#include "analysis/support/replace_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <tuple>

#include "analysis/support/error.h"

namespace culprit {
namespace {

bool write_draft(const fs::path& draft, std::string_view bytes, const fs::path& original) {
  const int descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) return false;
  bool good = true;
  if (struct stat status{}; stat(original.c_str(), &status) == 0) {
    // Only root may give a file away, but any member of its group may keep that.
    std::ignore = fchown(descriptor, -1, status.st_gid);
    std::ignore = fchown(descriptor, status.st_uid, -1);
    good = fchmod(descriptor, status.st_mode & ALLPERMS) == 0;
  }
  while (good && !bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    good = written > 0;
    if (good) bytes.remove_prefix(written);
  }
  good = good && fsync(descriptor) == 0;
  return close(descriptor) == 0 && good;
}

}  // namespace

void replace_file(const fs::path& file, std::string_view bytes) {
  std::error_code error;
  if (fs::exists(file, error) && !fs::is_regular_file(file, error)) return write_file(file, bytes);
  const fs::path target = fs::weakly_canonical(fs::absolute(file), error);
  fs::create_directories(target.parent_path(), error);
  const fs::path draft = fmt::format("{}.{}.part", target.string(), getpid());
  if (write_draft(draft, bytes, target) && rename(draft.c_str(), target.c_str()) == 0) return;
  const std::string reason = std::strerror(errno);
  fs::remove(draft, error);
  throw Error("cannot write " + file.string() + ": " + reason);
}

}  // namespace culprit
