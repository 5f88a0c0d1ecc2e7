#include "analysis/runner/build/failure.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

#include "analysis/runner/config/role_rules.h"
#include "analysis/support/text.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

constexpr std::size_t shown_lines = 30;
constexpr std::size_t longest_line = 400;

bool is_chatter(std::string_view line) {
  return (line.starts_with('[') && line.find('/') < line.find(']')) ||
         has_any(line, {": Entering directory", ": Leaving directory", "Waiting for unfinished"}) ||
         starts_with_any(line,
                         {"ninja: build stopped", "See also \"", "-- Configuring incomplete"});
}

bool starts_error(std::string_view line) {
  return has_any(line, {"error:", "CMake Error", "ERROR:", "undefined reference", "*** "}) ||
         starts_with_any(line, {"FAILED:", "Can't exec", "In file included from", "/usr/bin/ld:"});
}

/// The output from its first error, or else its end.
std::string excerpt(const std::string& output) {
  std::vector<std::string> lines;
  bool is_command = false;
  for (std::string& line : split(output, "\r\n")) {
    if (!is_command && !is_chatter(line)) lines.push_back(line);
    is_command = line.starts_with("FAILED:");
  }
  auto first = std::ranges::find_if(lines, starts_error);
  // Make's own complaint comes after the words of the command that failed.
  if (first == lines.end() || has_any(*first, {"*** "})) {
    first = lines.end() - std::min(lines.size(), shown_lines / 2);
  }
  const std::span rest(first, lines.end());
  std::string text;
  for (const std::string& line : rest.first(std::min(rest.size(), shown_lines))) {
    text +=
        "\n" + (line.size() > longest_line ? line.substr(0, line.rfind(' ', longest_line)) + " ..."
                                           : line);
  }
  return text;
}

std::string with_users_paths(std::string text, const Project& project, const BuildPlan& plan) {
  if (plan.system == BuildSystem::meson) {
    const std::string up = plan.root.lexically_relative(plan.build_folder) / "";
    for (const std::string before : {"\n", "included from "}) {
      text = replace_all(text, before + up, before + (project.root / plan.root / "").string());
    }
  }
  return replace_all(text, project.copy().native(), project.root.native());
}

std::string advice(const Project& project, const BuildPlan& plan, bool while_configuring,
                   const std::string& output) {
  if (const std::vector<std::string> missing = missing_submodules(project.root); !missing.empty()) {
    return fmt::format("The submodule {} is empty. Run: git submodule update --init --recursive",
                       missing[0]);
  }
  if (has_any(output, {"PLEASE submit a bug report"})) {
    return "The compiler crashed. To build that file without probes, list it as vendored under "
           "[roles] in culprit.toml.";
  }
  if (has_any(output, {"No space left on device"})) {
    return "Free some space, or set CULPRIT_STATE to a folder on another disk.";
  }
  if (has_any(output, {"-populate", "Could not resolve host", "Could not download"})) {
    return "The build could not download a dependency. Check the network, or build the project "
           "once in a folder of its own: Culprit reuses what CMake has downloaded there.";
  }
  if (has_any(output, {"../"}) &&
      has_any(output, {"is not an existing", "Cannot find source", "No rule to make target"})) {
    return "If the build needs files outside this folder, run Culprit on a folder that holds "
           "them all, with build_root in its culprit.toml.";
  }
  if (has_any(output, {"not a git repository"})) {
    return "Culprit builds in a copy without .git. Give the build what it asks Git for as an "
           "option.";
  }
  if (has_any(output, {"Could NOT find", "Could not find a package", "file not found",
                       "cannot find -l", "No package '", "not found, tried", ": not found",
                       "command not found", "or not executable", "were not found", "Can't exec"})) {
    return "Something that the project needs is missing. Install it (on Debian, headers are in "
           "-dev packages), or switch that part off with an option after --.";
  }
  if (has_any(output, {"clang: error: no such file", "clang++: error: no such file"})) {
    return "A source file is missing. If the build should make it, install the tool that does, "
           "such as flex or bison.";
  }
  if (has_any(output, {"undefined reference", "undefined symbol"})) {
    return "If the project links in your own build, the cause may be that Culprit compiles with "
           "-O0, where a C `inline` function or a static const member needs a definition.";
  }
  if (!while_configuring && has_any(output, {"error: "})) {
    return "Fix the error. If GCC accepts this code, Clang 22, which Culprit compiles with, does "
           "not: adjust it, or switch that part off with an option after --.";
  }
  return plan.system == BuildSystem::command
             ? "Check `build` in culprit.toml. It runs under sh in a copy of the project."
             : "Check that the project builds by itself, and pass the options that it needs after "
               "--, or as `options` in culprit.toml.";
}

}  // namespace

Error explain_failure(const Project& project, const BuildPlan& plan, bool while_configuring,
                      const ProcessResult& result, const fs::path& log) {
  std::string words = with_users_paths(excerpt(result.output), project, plan);
  if (words.empty()) {
    words =
        fmt::format(" it ended with {} {} and no output",
                    result.end == ProcessResult::End::exited ? "status" : "signal", result.code);
  }
  return Error(
      fmt::format("the build failed{}:{}", while_configuring ? " while configuring" : "", words),
      fmt::format("{}\nThe whole output is in {}",
                  advice(project, plan, while_configuring, excerpt(result.output)), log.string()));
}

void require_tools(const Project& project, const BuildPlan& plan) {
  std::vector<std::string> tools;
  std::set<std::string> packages;
  for (const auto& [tool, package] : needed_tools(project, plan)) {
    if (find_program(tool)) continue;
    tools.push_back(tool);
    packages.insert(package);
  }
  if (tools.empty()) return;
  const bool is_one = tools.size() == 1;
  throw Error(fmt::format("this project needs {}, which {} not in PATH", listed(tools),
                          is_one ? "is" : "are"),
              fmt::format("Install {}. On Debian: apt install {}", is_one ? "it" : "them",
                          fmt::join(packages, " ")));
}

std::vector<std::string> missing_submodules(const fs::path& root) {
  std::vector<std::string> missing = submodules(root);
  std::erase_if(missing, [&](const std::string& path) {
    return fs::exists(root / path) && !fs::is_empty(root / path);
  });
  return missing;
}

}  // namespace culprit
