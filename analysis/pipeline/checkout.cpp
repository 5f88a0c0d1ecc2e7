#include "analysis/pipeline/checkout.h"

#include <sys/stat.h>

#include <ctime>

#include "analysis/support/hash.h"

namespace culprit {
namespace {

constexpr std::uint64_t second = 1'000'000'000;

std::uint64_t nanoseconds(const timespec& time) { return (time.tv_sec * second) + time.tv_nsec; }

/// A time without a fraction suggests a file system that rounds down, by up to two seconds.
std::uint64_t latest_possible(const timespec& time) {
  return nanoseconds(time) + (time.tv_nsec == 0 ? 2 * second : 0);
}

bool is_regular(const fs::path& file) {
  std::error_code absent;
  return fs::is_regular_file(file, absent);
}

}  // namespace

std::uint64_t file_stamp(const fs::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return 0;
  Encoder encoder;
  encoder(status.st_ino, status.st_size, nanoseconds(status.st_mtim), nanoseconds(status.st_ctim));
  return content_hash(encoder.take());
}

std::uint64_t installation_stamp() { return file_stamp(installation_root() / "bin/culprit"); }

std::uint64_t file_time_now() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);  // The clock by which the kernel stamps files.
  return nanoseconds(now);
}

// The time of the last change of status, unlike that of modification, cannot be set back.
bool written_since(const fs::path& file, std::uint64_t time) {
  struct stat status{};
  if (lstat(file.c_str(), &status) != 0 || latest_possible(status.st_ctim) >= time) return true;
  return S_ISLNK(status.st_mode) &&
         (stat(file.c_str(), &status) != 0 || latest_possible(status.st_ctim) >= time);
}

std::optional<std::uint64_t> file_hash(const fs::path& file) try {
  if (!is_regular(file)) return std::nullopt;
  return content_hash(read_file(file));
} catch (const Error&) {
  return std::nullopt;
}

std::optional<std::string> read_unchanged(const fs::path& file, std::uint64_t hash) try {
  if (!is_regular(file)) return std::nullopt;
  std::string text = read_file(file);
  if (content_hash(text) != hash) return std::nullopt;
  return text;
} catch (const Error&) {
  return std::nullopt;
}

std::vector<std::string> stale_files(const fs::path& root, const Manifest& manifest) {
  std::vector<std::string> stale;
  for (const auto& [path, hash] : manifest.files) {
    const fs::path file = root / path;
    if (written_since(file, manifest.files_read_at) && file_hash(file) != hash) {
      stale.push_back(path);
    }
  }
  return stale;
}

}  // namespace culprit
