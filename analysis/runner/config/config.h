// What a project's culprit.toml says. docs/configuration.md describes the keys.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/program/role.h"
#include "analysis/runner/test_command.h"

namespace culprit {

inline constexpr const char* config_name = "culprit.toml";

/// One [[test]] table. Paths are relative to the project's root.
struct TestConfig {
  std::string origin;  ///< "culprit.toml:12"
  std::string command;
  std::string inputs;
  std::string expected;
  /// All the rest. Its command holds only the directory, the environment and the input.
  TestCommand settings;
};

struct Config {
  std::optional<std::string> build;
  std::string build_system;
  std::optional<std::string> build_root;
  std::optional<std::string> preset;
  std::vector<std::string> options;
  std::vector<std::string> targets;
  std::vector<std::string> exclude;
  std::vector<std::string> set_aside;
  std::optional<double> timeout_seconds;
  std::string model;  ///< Relative to the project's root.
  bool discover = false;
  std::map<std::string, std::string> environment;
  std::vector<RoleRule> roles;  ///< The most specific last.
  HarnessRules harness;
  std::vector<TestConfig> tests;

  /// Whether the [[test]] tables take the place of the build's own tests.
  bool replaces_tests() const { return !tests.empty() && !discover; }
};

/// The defaults if there is no file. Throws an Error that names the line of a mistake.
Config read_config(const fs::path& root);

}  // namespace culprit
