// Asks CTest for its tests and their properties.
#include <fmt/format.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "analysis/runner/build/build_files.h"
#include "analysis/runner/build/build_systems.h"
#include "analysis/support/text.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

Words strings_in(const Json& value) {
  return value.is_array() ? value.get<Words>() : Words{value.get<std::string>()};
}

/// One item of ENVIRONMENT_MODIFICATION, "NAME=OPERATION:VALUE".
void modify_environment(Command& command, const std::map<std::string, std::string>& original,
                        const std::string& change) {
  const std::size_t equals = change.find('=');
  const std::size_t colon = change.find(':', equals);
  if (colon == change.npos) return;
  const std::string name = change.substr(0, equals);
  const std::string operation = change.substr(equals + 1, colon - equals - 1);
  const std::string operand = change.substr(colon + 1);

  const char* inherited = std::erase(command.unset, name) > 0 ? nullptr : std::getenv(name.c_str());
  auto& variables = command.environment;
  const std::string old = variables.contains(name) ? variables[name] : inherited ? inherited : "";
  const char* separator = old.empty() || operation.starts_with("string") ? ""
                          : operation.starts_with("path")                ? ":"
                                                                         : ";";
  variables.erase(name);
  if (operation == "set") variables[name] = operand;
  if (operation == "unset") command.unset.push_back(name);
  if (operation == "reset" && original.contains(name)) variables[name] = original.at(name);
  if (operation.ends_with("append")) variables[name] = old + separator + operand;
  if (operation.ends_with("prepend")) variables[name] = operand + separator + old;
}

TestCommand read_test(const Json& json) {
  std::map<std::string, Json> properties;
  for (const Json& property : json.value("properties", Json())) {
    properties[property.at("name")] = property.at("value");
  }
  const auto list = [&](const char* name) {
    return properties.contains(name) ? strings_in(properties[name]) : Words{};
  };
  const auto flag = [&](const char* name) { return properties[name] == true; };
  TestCommand test = {.name = json.at("name"),
                      .command = {.arguments = json.value("command", Words{})},
                      .disabled = flag("DISABLED"),
                      .will_fail = flag("WILL_FAIL"),
                      .pass_patterns = list("PASS_REGULAR_EXPRESSION"),
                      .fail_patterns = list("FAIL_REGULAR_EXPRESSION"),
                      .skip_patterns = list("SKIP_REGULAR_EXPRESSION"),
                      .serial = flag("RUN_SERIAL"),
                      .resource_locks = list("RESOURCE_LOCK"),
                      .depends = list("DEPENDS"),
                      .fixtures_setup = list("FIXTURES_SETUP"),
                      .fixtures_required = list("FIXTURES_REQUIRED"),
                      .fixtures_cleanup = list("FIXTURES_CLEANUP")};
  if (properties["TIMEOUT"].is_number() && properties["TIMEOUT"] > 0) {
    test.timeout_seconds = properties["TIMEOUT"].get<double>();
  }
  if (properties["SKIP_RETURN_CODE"].is_number()) {
    test.skip_status = properties["SKIP_RETURN_CODE"].get<int>();
  }
  for (const std::string& folder : list("WORKING_DIRECTORY")) test.command.directory = folder;
  for (const std::string& setting : list("ENVIRONMENT")) {
    const std::size_t equals = setting.find('=');
    if (equals == setting.npos) continue;
    test.command.environment[setting.substr(0, equals)] = setting.substr(equals + 1);
  }
  const std::map<std::string, std::string> original = test.command.environment;
  for (const std::string& change : list("ENVIRONMENT_MODIFICATION")) {
    modify_environment(test.command, original, change);
  }
  return test;
}

}  // namespace

std::vector<TestCommand> list_ctest_tests(const Workspace& workspace) {
  Command ctest = {
      {"ctest", "--show-only=json-v1"}, workspace.build_folder(), workspace.environment};
  const std::string type = read_cmake_cache(workspace.build_folder())["CMAKE_BUILD_TYPE"].value;
  if (!type.empty()) ctest.arguments.insert(ctest.arguments.end(), {"-C", type});
  ProcessResult listing = run_process(ctest, {.stop = workspace.monitor.stop,
                                              .separate_errors = true,
                                              .output_limit = std::size_t{1} << 30});
  // Scripts that discover tests may print before the listing.
  const std::size_t start = listing.output.rfind("{\n  \"backtraceGraph\"");
  if (!listing.succeeded() || start == std::string::npos) {
    listing.output += listing.errors;
    workspace.fail(building, listing);
  }

  std::vector<TestCommand> tests;
  Words missing;
  const Json json = Json::parse(listing.output.substr(start));
  for (const Json& entry : json.at("tests")) {
    TestCommand test = read_test(entry);
    if (test.command.arguments.empty() && !test.disabled) {
      missing.push_back(test.name);
    } else {
      tests.push_back(std::move(test));
    }
  }
  if (!missing.empty()) {
    workspace.monitor.note(fmt::format(
        "CTest finds no program for these tests, so they are left out: {}.", listed(missing, 10)));
  }
  for (TestCommand& test : tests) {
    test.command.directory = workspace.build_folder() / test.command.directory;
    for (const auto& [name, value] : workspace.environment) {
      if (!is_any(name, {"CC", "CXX"})) test.command.environment.emplace(name, value);
    }
  }
  return tests;
}

}  // namespace culprit
