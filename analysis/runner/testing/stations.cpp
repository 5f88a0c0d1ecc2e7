#include "analysis/runner/testing/stations.h"

#include <sys/stat.h>

#include <array>

#include "analysis/runtime/log_format.h"
#include "analysis/support/full_disk.h"

namespace culprit {
namespace {

/// Giving a file's blocks back can mean waiting for the disk, so a small log is used again.
bool make_spare(const fs::path& log) {
  constexpr off_t largest = 256 << 10;
  static std::array<char, largest> zeros;
  const Descriptor file(open(log.c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  struct stat status{};
  return fstat(file.get(), &status) == 0 && status.st_nlink == 1 && status.st_size <= largest &&
         write(file.get(), zeros.data(), status.st_size) == status.st_size &&
         rename(log.c_str(), (log.parent_path() / CULPRIT_SPARE_LOG).c_str()) == 0;
}

}  // namespace

Station::Station(const fs::path& parent) : folder(parent) {}

void Station::prepare(std::string_view board_bytes) {
  std::error_code ignored;
  std::vector<fs::path> old_logs = list_logs();
  if (!old_logs.empty() && make_spare(old_logs.back())) old_logs.pop_back();
  for (const fs::path& log : old_logs) fs::remove_all(log, ignored);
  if (mkdir(logs.c_str(), 0700) != 0 && errno != EEXIST)
    throw_full_disk(folder.path().parent_path());
  // Neither file is truncated, since ext4 takes that as a sign to write it to the disk at once.
  unlink(output.c_str());
  const Descriptor file(board, O_WRONLY | O_CREAT);
  if (write(file.get(), board_bytes.data(), board_bytes.size()) != std::ssize(board_bytes)) {
    throw_full_disk(folder.path().parent_path());
  }
}

std::vector<fs::path> Station::list_logs() const {
  std::error_code ignored;
  std::vector<fs::path> found(fs::directory_iterator(logs, ignored), fs::directory_iterator{});
  std::erase(found, logs / CULPRIT_SPARE_LOG);
  return found;
}

void Station::require_space() const {
  std::error_code error;
  if (fs::space(folder.path(), error).available < (64 << 10) && !error)
    throw_full_disk(folder.path().parent_path());
}

std::unique_ptr<Station> Stations::take() {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) return std::make_unique<Station>(parent_);
  std::unique_ptr<Station> station = std::move(idle_.back());
  idle_.pop_back();
  return station;
}

void Stations::give_back(std::unique_ptr<Station> station) {
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(station));
}

}  // namespace culprit
