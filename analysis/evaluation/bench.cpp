#include "analysis/evaluation/bench.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <array>

#include "analysis/runner/config/config.h"
#include "analysis/store/store.h"
#include "analysis/support/trees.h"

namespace culprit::evaluation {
namespace {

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
    : work_(work),
      original_(std::move(original)),
      folder_(work.path() / "benches"),
      project_{folder_.path() / "project", folder_.path() / "state/project"} {
  copy_project(work, original_, project_.root);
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
  kept = folder_.path() / fmt::format("displaced-{}", displaced_.size());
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
                           .no_history = history == History::forget,
                           .budget_seconds = 0};
  return run_pipeline(project_, options, monitor).tests;
}

}  // namespace culprit::evaluation
