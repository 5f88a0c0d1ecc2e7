// Builds with CMake. Its file API describes the targets.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "analysis/runner/build/build_systems.h"
#include "analysis/runner/build/cmake_configure.h"
#include "analysis/runner/build/targets.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

/// The outputs that `ninja all` makes, by their paths in the build folder.
std::set<std::string> default_outputs(const Workspace& workspace) {
  std::set<std::string> outputs;
  for (Words groups = {"all"}; !groups.empty();) {
    groups.insert(groups.begin(), {"ninja", "-t", "query"});
    const ProcessResult query =
        run_process({groups, workspace.build_folder()}, {.output_limit = std::size_t{64} << 20});
    groups.clear();
    bool in_inputs = false;
    for (const std::string& line : split(query.output, "\n")) {
      if (!line.starts_with("    ")) {
        in_inputs = line.starts_with("  input:");
      } else if (in_inputs) {
        const std::string output(trim(line, " |"));
        if (outputs.insert(output).second && output.ends_with("/all")) groups.push_back(output);
      }
    }
  }
  return outputs;
}

/// The names of the files and targets that tests mention. A test that builds a target itself does
/// not count, since it may expect that to fail.
std::set<std::string> named_by_tests(const Words& declarations) {
  std::set<std::string> names;
  for (const std::string& line : declarations) {
    if (has_any(line, {"\"--target\"", "\"--build\""})) continue;
    const Words words = split(line, " \t\"();=/:[]");
    for (std::size_t i = 2; i < words.size(); ++i) {
      names.insert(words[i].substr(0, words[i].find("_NOT_BUILT")));
    }
  }
  return names;
}

Json read_code_model(const fs::path& replies) {
  fs::path index;
  for (const fs::directory_entry& entry : fs::directory_iterator(replies)) {
    if (entry.path().filename().native().starts_with("index-")) {
      index = std::max(index, entry.path());
    }
  }
  const std::string name =
      Json::parse(read_file(index)).at("reply").at("codemodel-v2").at("jsonFile");
  return Json::parse(read_file(replies / name)).at("configurations").at(0);
}

std::vector<BuildTarget> read_targets(const Workspace& workspace, const Words& declarations) {
  const fs::path build = workspace.build_folder();
  const fs::path replies = build / ".cmake/api/v1/reply";
  const std::set<std::string> named = named_by_tests(declarations);
  const std::set<std::string> defaults =
      uses_makefiles(workspace) ? std::set<std::string>{} : default_outputs(workspace);
  const Json model = read_code_model(replies);

  std::vector<BuildTarget> targets;
  for (const Json& entry : model.at("targets")) {
    const Json json = Json::parse(read_file(replies / entry.at("jsonFile").get<std::string>()));
    BuildTarget& target = targets.emplace_back(BuildTarget{.name = json.at("name")});
    const std::string type = json.at("type");
    if (type == "EXECUTABLE") target.kind = BuildTarget::Kind::program;
    if (is_any(type, {"STATIC_LIBRARY", "OBJECT_LIBRARY"})) {
      target.kind = BuildTarget::Kind::archive;
    }
    fs::path output = fs::path(json.at("paths").at("build").get<std::string>()) / target.name;
    if (json.contains("artifacts")) {
      output = json["artifacts"].at(0).at("path").get<std::string>();
      target.file = (build / output).lexically_normal();
    }
    for (const Json& source : json.value("sources", Json())) {
      const auto path = within(workspace.source() / source.at("path").get<std::string>(),
                               workspace.project.copy());
      if (path && !source.value("isGenerated", false) && source.contains("compileGroupIndex")) {
        target.sources.push_back(*path);
      }
    }
    target.is_default =
        defaults.contains(output.lexically_normal()) || defaults.contains(target.file);
    target.is_named_by_tests =
        !target.file.empty() &&
        (named.contains(target.name) || named.contains(target.file.filename()) ||
         (declarations.empty() && is_test_program(workspace, target)));
  }
  return targets;
}

ProcessResult build_targets(const Workspace& workspace, const std::vector<BuildTarget>& targets,
                            const Words& declarations) {
  Words names = needed_targets(workspace, targets);
  const bool tests_use_whole_build = std::ranges::any_of(declarations, [](const std::string& line) {
    return has_any(line, {"--install", "--build-and-test", "cmake_install"});
  });
  if (workspace.config.targets.empty() && uses_makefiles(workspace)) {
    names.insert(names.begin(), "all");
  } else if (workspace.config.targets.empty() && tests_use_whole_build) {
    for (const BuildTarget& target : targets) {
      if (target.is_default && !is_fuzzer(target)) names.push_back(target.name);
    }
  }
  names.insert(names.begin(), {uses_makefiles(workspace) ? "make" : "ninja", jobs_flag()});
  return workspace.attempt(building, {names, workspace.build_folder()});
}

}  // namespace

std::vector<TestCommand> build_with_cmake(Workspace& workspace) {
  configure_cmake(workspace);
  if (!uses_makefiles(workspace) && workspace.copy.changes().any() && !workspace.copy.is_fresh()) {
    workspace.run(configuring, {{"ninja", "build.ninja"}, workspace.build_folder()});
  }
  const Words declarations = declared_tests(workspace.build_folder());
  const std::vector<BuildTarget> targets = read_targets(workspace, declarations);
  const ProcessResult result = build_targets(workspace, targets, declarations);
  if (!result.succeeded()) {
    // Ninja insists on knowing what makes each file, and Make does not.
    if (uses_makefiles(workspace) || !has_any(result.output, {"ninja: error:"})) {
      workspace.fail(building, result);
    }
    prefer_makefiles(workspace);
    return build_with_cmake(workspace);
  }
  std::vector<TestCommand> tests = list_ctest_tests(workspace);
  return tests.empty() ? unregistered_tests(workspace, targets) : tests;
}

}  // namespace culprit
