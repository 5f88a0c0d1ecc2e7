// Turns the [[test]] tables of culprit.toml into commands.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/runner/build/build_systems.h"
#include "analysis/runner/build/shell_line.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

/// Fills in {input}, {dir} and {stem}.
std::string fill(const std::string& text, const fs::path& input, bool for_shell) {
  const std::string folder = input.has_parent_path() ? input.parent_path() : ".";
  const std::pair<std::string, std::string> fields[] = {
      {"{input}", input}, {"{dir}", folder}, {"{stem}", input.stem()}};
  std::string filled;
  char quote = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const auto* field =
        std::ranges::find_if(fields, [&](auto& f) { return rest.starts_with(f.first); });
    if (field == std::end(fields) || filled.ends_with('$')) {
      if (quote == rest[0] || (quote == 0 && has_any("'\"", {rest.substr(0, 1)}))) quote ^= rest[0];
      filled += rest[0];
      rest.remove_prefix(1);
      continue;
    }
    // The user's own quotes are closed around the value, so a file's name stays one word.
    const std::string pause(for_shell && quote != 0 ? 1 : 0, quote);
    filled += pause + (for_shell ? shell_word(field->second) : field->second) + pause;
    rest.remove_prefix(field->first.size());
  }
  return filled;
}

fs::path existing_file(const Workspace& workspace, const TestConfig& config, const fs::path& path) {
  if (!fs::exists(workspace.in_copy(path))) {
    throw Error(
        fmt::format("{}: this test needs {}, which does not exist", config.origin, path.string()),
        "Paths in culprit.toml are relative to its folder.");
  }
  return workspace.in_copy(path).lexically_normal();
}

/// `input` is empty for a test without `inputs`.
TestCommand make_test(const Workspace& workspace, const TestConfig& config, const fs::path& input) {
  TestCommand test = config.settings;
  const Command& given = config.settings.command;
  const fs::path directory = existing_file(workspace, config, given.directory);
  std::string line = config.command;
  if (!input.empty()) {
    line = fill(line, workspace.in_copy(input).lexically_relative(directory), true);
  }

  test.command = shell_command(line, directory);
  test.command.environment = given.environment;
  test.command = workspace.with_compilers(test.command);
  if (has_any(line, {"CULPRIT_BUILD_DIR"})) {
    test.command.environment["CULPRIT_BUILD_DIR"] = workspace.build_folder();
  }
  // Only a shell looks compilers up by name, and PATH would clutter the command to reproduce.
  if (is_plain_call(line, directory) && is_compiled(directory / test.command.arguments[0]) &&
      !given.environment.contains("PATH") && !workspace.environment.contains("PATH")) {
    test.command.environment.erase("PATH");
  }

  if (given.input) {
    test.command.input = existing_file(workspace, config, fill(*given.input, input, false));
  } else if (!input.empty() && line == config.command) {
    test.command.input = workspace.in_copy(input);
  }
  if (!config.expected.empty()) {
    test.expected_output = existing_file(workspace, config, fill(config.expected, input, false));
  }
  if (!input.empty()) test.name += (test.name.empty() ? "" : ":") + input.string();
  if (test.name.empty()) test.name = trim(config.command);
  return test;
}

}  // namespace

std::vector<TestCommand> configured_tests(const Workspace& workspace) {
  std::vector<TestCommand> tests;
  const std::map<std::string, std::uint64_t> files = workspace.copy.hashes();
  for (const TestConfig& config : workspace.config.tests) {
    if (config.inputs.empty()) {
      tests.push_back(make_test(workspace, config, {}));
      continue;
    }
    std::set<fs::path> inputs;
    for (const auto& [path, hash] : files) {
      if (path_matches("/" + config.inputs, path)) inputs.insert(path);
    }
    // A glob such as cases/* also matches the files of expected output.
    for (const fs::path& input : std::set(inputs)) {
      if (!config.expected.empty()) {
        inputs.erase(fs::path(fill(config.expected, input, false)).lexically_normal());
      }
    }
    if (inputs.empty()) {
      throw Error(
          fmt::format("{}: no file matches {}", config.origin, config.inputs),
          "`inputs` is a glob relative to the folder of culprit.toml, such as \"tests/*.in\".");
    }
    for (const fs::path& input : inputs) tests.push_back(make_test(workspace, config, input));
  }
  return tests;
}

}  // namespace culprit
