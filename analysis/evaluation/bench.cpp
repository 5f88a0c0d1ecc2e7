#include "analysis/evaluation/bench.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "analysis/pipeline/run_lock.h"
#include "analysis/runner/build/private_copy.h"
#include "analysis/runner/config/config.h"
#include "analysis/store/store.h"

namespace culprit::evaluation {
namespace {

constexpr std::string_view bench_prefix = "culprit-bench-";

/// A descriptor that holds the folder's lock, or -1 if another has it.
int try_lock(const fs::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0 || flock(descriptor, LOCK_EX | LOCK_NB) == 0) return descriptor;
  close(descriptor);
  return -1;
}

void remove_abandoned_benches(const fs::path& parent) {
  for (const fs::directory_entry& entry : fs::directory_iterator(parent)) {
    if (!entry.path().filename().native().starts_with(bench_prefix)) continue;
    if (const int lock = try_lock(entry); lock >= 0) {
      remove_tree(entry);
      close(lock);
    }
  }
}

void copy_entry(const UserFile& file, const fs::path& from, const fs::path& to) {
  const fs::path copy = to / file.path;
  if (file.kind == UserFile::Kind::folder) {
    fs::create_directory(copy);
  } else if (file.kind == UserFile::Kind::link) {
    fs::create_symlink(file.link_target, copy);
  } else {
    fs::copy_file(from / file.path, copy);
    // Autotools goes by the order of times.
    utimensat(AT_FDCWD, copy.c_str(), std::array{file.status.st_atim, file.status.st_mtim}.data(),
              0);
  }
}

std::vector<std::string> excluded_files(const fs::path& project) try {
  return read_config(project).exclude;
} catch (const Error&) {
  return {};  // An overlay may replace the file. If none does, the run reports the mistake.
}

}  // namespace

void copy_project(const WorkFolder& work, const fs::path& from, const fs::path& to) {
  const std::vector<UserFile> files = work.list(from, excluded_files(from));
  fs::create_directories(to);
  for (const UserFile& file : files) copy_entry(file, from, to);
}

Bench::Bench(const WorkFolder& work, fs::path original)
    : work_(work), original_(std::move(original)) {
  {
    // Keeps others from taking the new folder for abandoned before it is locked.
    const Project benches{.state = work.path() / "benches"};
    const RunLock making(benches, {});
    remove_abandoned_benches(benches.state);
    std::string pattern = benches.state / fmt::format("{}XXXXXX", bench_prefix);
    if (mkdtemp(pattern.data()) != nullptr) lock_ = try_lock(pattern);
    if (lock_ < 0) throw Error("cannot make a folder in " + benches.state.string());
    folder_ = pattern;
  }
  project_ = {folder_ / "project", folder_ / "state/project"};
  copy_project(work, original_, project_.root);
}

Bench::~Bench() {
  try {
    remove_tree(folder_);
  } catch (const fs::filesystem_error&) {  // NOLINT(bugprone-empty-catch): the next bench retries.
  }
  close(lock_);
}

void Bench::restore() {
  for (; !displaced_.empty(); displaced_.pop_back()) {
    const auto& [path, kept] = displaced_.back();
    remove_tree(path);
    if (kept) fs::rename(*kept, path);
  }
}

void Bench::clear_place(const std::string& path) {
  auto& [place, kept] = displaced_.emplace_back(project_.root / path, std::nullopt);
  if (!fs::exists(fs::symlink_status(place))) return;
  kept = folder_ / fmt::format("displaced-{}", displaced_.size());
  fs::rename(place, *kept);
}

void Bench::lay(const Overlay& overlay) {
  restore();
  for (const UserFile& file : work_.list(overlay)) {
    const fs::path place = project_.root / file.path;
    const bool merges = file.kind == UserFile::Kind::folder && fs::is_directory(place) &&
                        within(fs::canonical(place), project_.root);
    if (merges) continue;
    clear_place(file.path);
    copy_entry(file, overlay, project_.root);
  }
}

void Bench::lay(const Texts& texts) {
  restore();
  for (const auto& [path, text] : texts) {
    clear_place(path);
    write_file(project_.root / path, text);
  }
}

std::vector<TestCase> Bench::run(const Bug& settings, History history,
                                 const Monitor& monitor) const {
  if (history == History::forget) Store::remove(project_.state);
  // The pipeline's own ranking is not used, so it is the cheapest.
  const RunOptions options{.build = {settings.arguments},
                           .tests = {.timeout_seconds = settings.timeout_seconds, .jobs = 1},
                           .diagnosis = {.method = Method::ochiai, .explained = 0},
                           .no_history = history == History::forget};
  return run_pipeline(project_, options, monitor).tests;
}

}  // namespace culprit::evaluation
