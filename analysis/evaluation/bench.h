// A throwaway copy of a project, with its own build, on which versions are run one after another.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "analysis/evaluation/work_folder.h"
#include "analysis/pipeline/pipeline.h"
#include "analysis/support/locked_folder.h"
#include "analysis/support/texts.h"

namespace culprit::evaluation {

/// Copies what a run of the project would copy, with its times and permissions.
void copy_project(const WorkFolder& work, const fs::path& from, const fs::path& to);

class Bench {
 public:
  enum class History { forget, keep };

  /// Also removes the benches of processes that were killed.
  Bench(const WorkFolder& work, fs::path original);

  const fs::path& original() const { return original_; }
  const Project& project() const { return project_; }

  /// Makes the copy the original with these files laid over it.
  void lay(const Overlay& overlay);
  void lay(const Texts& texts);

  /// Runs the pipeline, one test at a time, with the bug's arguments and time limit.
  std::vector<TestCase> run(const Bug& settings, History history, const Monitor& monitor) const;

 private:
  void restore();
  void clear_place(const std::string& path);

  const WorkFolder& work_;
  fs::path original_;
  LockedFolder folder_;
  Project project_;
  /// What the laid files displaced, in order: each path, and where its original is, if it had one.
  std::vector<std::pair<fs::path, std::optional<fs::path>>> displaced_;
};

}  // namespace culprit::evaluation
