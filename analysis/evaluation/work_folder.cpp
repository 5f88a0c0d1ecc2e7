#include "analysis/evaluation/work_folder.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "analysis/pipeline/checkout.h"
#include "analysis/runner/build/state_file.h"
#include "analysis/support/hash.h"

namespace culprit::evaluation {
namespace {

/// An edit within a tick of the file system's clock may leave a file's status as it was.
constexpr std::time_t clock_seconds = 2;

}  // namespace

WorkFolder::WorkFolder(const fs::path& path) {
  const fs::path chosen =
      path.empty() ? open_project("/").state.parent_path() / "evaluation" : path;
  std::error_code error;
  fs::create_directories(chosen, error);
  if (!error) path_ = fs::canonical(chosen, error);
  if (error) {
    throw Error(fmt::format("cannot keep evidence in {}: {}", chosen.string(), error.message()),
                "Name a folder that you can write to with --work.");
  }
}

fs::path WorkFolder::file(std::string_view kind, std::uint64_t key) const {
  return path_ / kind / fmt::format("{:016x}", key);
}

void WorkFolder::save(const fs::path& file, std::string_view bytes) const {
  const fs::path draft = path_ / fmt::format("draft-{}", gettid());
  write_file(draft, bytes);
  fs::create_directories(file.parent_path());
  fs::rename(draft, file);
}

std::vector<UserFile> WorkFolder::list(const fs::path& folder,
                                       const std::vector<std::string>& exclude) const {
  if (folder.empty()) return {};
  // A listing leaves out the folder that holds the state, should it be within the project.
  std::vector<UserFile> files = list_user_files({folder, path_ / "state"}, exclude);
  std::ranges::sort(files, {}, &UserFile::path);
  return files;
}

std::uint64_t WorkFolder::read_folder_hash(const fs::path& folder) const {
  const std::vector<UserFile> files = list(folder);
  Encoder stamps;
  bool settled = true;
  for (const auto& [path, kind, status, link_target] : files) {
    stamps(path, link_target, status.st_ino, status.st_size, status.st_ctim.tv_sec,
           status.st_ctim.tv_nsec);
    settled &= status.st_ctim.tv_sec + clock_seconds < std::time(nullptr);
  }
  const std::uint64_t stamp = content_hash(stamps.take());
  const fs::path memo = file("hashes", content_hash(folder.native()));
  const auto known = load_state<std::vector<std::uint64_t>>(memo);
  if (known && known->size() == 2 && known->front() == stamp) return known->back();

  Encoder content;
  for (const UserFile& each : files) {
    content(each.path, each.kind, each.link_target);
    if (each.kind != UserFile::Kind::file) continue;
    content(file_hash(folder / each.path), (each.status.st_mode & S_IXUSR) != 0);
  }
  const std::uint64_t hash = content_hash(content.take());
  // Reading one or two files again is as quick as reading a memo.
  if (settled && files.size() > 2) save(memo, encode(std::vector{stamp, hash}));
  return hash;
}

std::uint64_t WorkFolder::folder_hash(const fs::path& folder) {
  std::unique_lock lock(mutex_);
  if (const auto known = hashes_.find(folder); known != hashes_.end()) return known->second;
  lock.unlock();
  const std::uint64_t hash = read_folder_hash(folder);
  lock.lock();
  return hashes_.try_emplace(folder, hash).first->second;
}

std::uint64_t WorkFolder::version_key(const Bug& bug, const Overlay& overlay) {
  Encoder encoder;
  encoder(folder_hash(bug.project), folder_hash(overlay), bug.arguments,
          std::to_string(bug.timeout_seconds.value_or(0)));
  return content_hash(encoder.take());
}

std::uint64_t WorkFolder::evidence_key(const Bug& bug) {
  Encoder encoder;
  encoder(version_key(bug, bug.buggy));
  for (const auto& overlay : {bug.fixed, bug.before}) {
    encoder(overlay ? version_key(bug, *overlay) : 0);
  }
  return content_hash(encoder.take());
}

}  // namespace culprit::evaluation
