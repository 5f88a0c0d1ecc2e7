// One build in the private copy: where things are, and how its steps run.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "analysis/runner/build/plan.h"
#include "analysis/runner/build/private_copy.h"
#include "analysis/runner/build/toolchain.h"

namespace culprit {

class Workspace {
 public:
  /// Brings the copy up to date. It starts afresh if other wrappers or roles built it.
  Workspace(const Project& project, const Config& config, const BuildPlan& plan,
            const Monitor& monitor);

  const Project& project;
  const Config& config;
  const BuildPlan& plan;
  const Monitor& monitor;
  const Toolchain toolchain;
  PrivateCopy copy;
  /// Set for every step, on top of CC, CXX and PATH.
  std::map<std::string, std::string> environment;

  fs::path source() const { return in_copy(plan.root); }
  fs::path build_folder() const { return in_copy(plan.build_folder); }
  fs::path in_copy(const fs::path& relative) const;
  /// For Culprit's own files. They go when the copy does.
  fs::path memo(const std::string& name) const { return project.state / "build/memo" / name; }
  /// Throws away all that was built.
  void start_afresh();

  /// The guessed options, if wanted, and then the user's, with their paths led into the copy.
  std::vector<std::string> options(bool with_inherited) const;
  /// Differs whenever the options or the flags in the environment do.
  std::string options_stamp() const;

  /// Adds what has a command compile with the wrappers.
  Command with_compilers(Command command) const;
  /// Adds also what keeps a build tool to the copy, and its output readable.
  Command as_step(const Command& command) const;
  /// Runs a step, shows its progress and logs its output. Ends it early if `hopeless`, which sees
  /// the output so far, says so.
  ProcessResult attempt(const std::string& stage, const Command& command,
                        const std::function<bool(std::string_view)>& hopeless = {}) const;
  /// The same, but throws the step's own error.
  ProcessResult run(const std::string& stage, const Command& command) const;
  [[noreturn]] void fail(const std::string& stage, const ProcessResult& result) const;

  /// Calls `configure` with the plan's guesses and, if that fails, without them. Returns what to
  /// tell the user. Throws the first failure if both fail.
  std::vector<std::string> configure_with_guesses(
      const std::function<ProcessResult(bool guessing)>& configure) const;

  /// For builds that may not know their dependencies. Calls `build` only if something changed,
  /// after removing stale objects, and again from scratch if leftovers may be why it failed.
  void rebuild_if_needed(const std::function<void()>& build);

 private:
  std::string identity_;
};

inline constexpr const char* configuring = "Configuring";
inline constexpr const char* building = "Building";

std::string switched_on_note(const std::vector<std::string>& options);

/// "-j2", by the cores that this process may use.
std::string jobs_flag();

}  // namespace culprit
