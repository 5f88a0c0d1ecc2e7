// How a project will be built, decided by reading it. Nothing here builds.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/runner/build.h"
#include "analysis/runner/config/config.h"

namespace culprit {

enum class BuildSystem { command, cmake, meson, autotools, make };

std::string_view to_string(BuildSystem system);

/// Paths are relative to the project's root.
struct BuildPlan {
  BuildSystem system = BuildSystem::command;
  fs::path root;          ///< Holds the top build file.
  fs::path build_folder;  ///< The root, for a build among the sources.
  std::string preset;
  /// The user's own build folder, and the options that it was configured with.
  std::optional<fs::path> existing_build;
  std::vector<std::string> inherited_options;
  /// Whether the preset or the inherited options are a guess, to be dropped if they fail.
  bool guessed = false;
  std::vector<std::string> options;  ///< From culprit.toml and the command line.
  /// CMake variables that may stand between a default build and its tests.
  std::vector<std::string> test_switches;
  std::string test_target;              ///< Make's.
  std::optional<fs::path> test_script;  ///< For a build system that knows no tests.
  bool declares_tests = false;
  std::vector<RoleRule> roles;
  std::vector<std::string> notes;  ///< The choices, in sentences.
};

/// Throws Error if there is no telling how to build the project.
BuildPlan plan_build(const Project& project, const Config& config, const BuildOptions& options);

/// The programs that a plan needs, each with the Debian package that has it.
std::vector<std::pair<std::string, std::string>> needed_tools(const Project& project,
                                                              const BuildPlan& plan);

}  // namespace culprit
