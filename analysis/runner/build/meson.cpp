// Builds with Meson, and reads its introspection files.
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "analysis/runner/build/build_files.h"
#include "analysis/runner/build/build_systems.h"
#include "analysis/runner/build/state_file.h"
#include "analysis/runner/build/targets.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

/// Introspection leaves out should_fail, so it is read from the data that `meson test` uses.
constexpr std::string_view expected_failures_script = R"python(
import pickle
for test in pickle.load(open("meson-private/meson_test_setup.dat", "rb")):
    print(int(getattr(test, "expected_fail", None) or getattr(test, "should_fail", False)))
)python";

struct Configured {
  std::string stamp;
  Words notes;

  CULPRIT_FIELDS(stamp, notes)
};

Json introspect(const Workspace& workspace, const std::string& topic) {
  return Json::parse(
      read_file(workspace.build_folder() / "meson-info" / ("intro-" + topic + ".json")));
}

Words test_switches(const Workspace& workspace) {
  Words options;
  for (const Json& option : introspect(workspace, "buildoptions")) {
    const std::string name = option.at("name");
    const auto sets_it = [&](const std::string& word) { return has_any(word, {name + "="}); };
    if (option.at("section") != "user" || has_any(name, {":"}) || !names_test_switch(name) ||
        std::ranges::any_of(workspace.plan.options, sets_it)) {
      continue;
    }
    const Json& value = option.at("value");
    if (value == is_negative_switch(name)) {
      options.push_back(fmt::format("-D{}={}", name, value == false));
    }
    if (value == "disabled" || value == "auto")
      options.push_back(fmt::format("-D{}=enabled", name));
  }
  return options;
}

Command setup(const Workspace& workspace, Words options) {
  options.insert(options.begin(), {"meson", "setup", workspace.build_folder(), workspace.source()});
  return {options, workspace.source()};
}

void configure(const Workspace& workspace) {
  const fs::path memo = workspace.memo("configured");
  const std::string stamp =
      workspace.options_stamp() + read_if_present(workspace.source() / "meson_options.txt");
  std::optional<Configured> configured = load_state<Configured>(memo);
  if (!configured || configured->stamp != stamp ||
      !fs::exists(workspace.build_folder() / "build.ninja")) {
    fs::remove(memo);
    configured = {.stamp = stamp};
    configured->notes = workspace.configure_with_guesses([&](bool guessing) {
      fs::remove_all(workspace.build_folder() / "meson-private");
      return workspace.attempt(configuring, setup(workspace, workspace.options(guessing)));
    });
    Words switches = introspect(workspace, "tests").empty() ? test_switches(workspace) : Words{};
    if (!switches.empty()) {
      configured->notes.push_back(switched_on_note(switches));
      switches.emplace_back("--reconfigure");
      workspace.run(configuring, setup(workspace, switches));
    }
    save_state(memo, *configured);
  } else if (workspace.copy.changes().any()) {
    workspace.run(configuring, {{"ninja", "build.ninja"}, workspace.build_folder()});
  }
  for (const std::string& note : configured->notes) workspace.monitor.note(note);
}

std::vector<BuildTarget> read_targets(const Workspace& workspace, const Json& tests) {
  std::set<std::string> named;
  for (const Json& test : tests) {
    for (const char* key : {"cmd", "depends"}) {
      for (const Json& word : test.value(key, Json())) named.insert(word.get<std::string>());
    }
  }
  std::vector<BuildTarget> targets;
  for (const Json& json : introspect(workspace, "targets")) {
    if (json.at("filename").empty() || json.at("type") == "run" || json.at("type") == "alias") {
      continue;
    }
    BuildTarget& target = targets.emplace_back();
    target.file = json["filename"][0].get<std::string>();
    target.name = target.file.lexically_relative(workspace.build_folder());
    if (json["type"] == "executable") target.kind = BuildTarget::Kind::program;
    if (json["type"] == "static library") target.kind = BuildTarget::Kind::archive;
    for (const Json& group : json.at("target_sources")) {
      for (const Json& source : group.value("sources", Json())) {
        const auto path = within(source.get<std::string>(), workspace.project.copy());
        if (path) target.sources.push_back(*path);
      }
    }
    target.is_default = json.at("build_by_default");
    target.is_named_by_tests = named.contains(json.at("id")) || named.contains(target.file) ||
                               (tests.empty() && is_test_program(workspace, target));
  }
  return targets;
}

/// A "0" or "1" for each test. Python is slow to start, so the answer is kept.
Words expected_failures(const Workspace& workspace) {
  const fs::path memo = workspace.memo("expected-failures");
  if (!fs::exists(memo) ||
      fs::last_write_time(memo) <= fs::last_write_time(workspace.build_folder() / "build.ninja")) {
    write_file(workspace.memo("expected-failures.py"), expected_failures_script);
    const Command script = {{"meson", "runpython", workspace.memo("expected-failures.py")},
                            workspace.build_folder()};
    write_file(memo, workspace.run(building, script).output);
  }
  return split(read_file(memo), "\n");
}

TestCommand read_test(const Workspace& workspace, const Json& json) {
  TestCommand test = {.name = json.at("name"),
                      .command = {json.at("cmd"), workspace.build_folder(), json.at("env")},
                      .skip_status = gnu_skip_status,
                      .serial = !json.at("is_parallel")};
  if (json.at("workdir").is_string()) test.command.directory = json["workdir"].get<std::string>();
  if (json.at("timeout").is_number() && json["timeout"] > 0) {
    test.timeout_seconds = json["timeout"].get<double>();
  }
  if (json.value("protocol", "") == "tap") test.fail_patterns = tap_failure_patterns();
  // Meson picks a random value. A fixed one shows the same reads of unset memory on every run.
  test.command.environment.emplace("MALLOC_PERTURB_", "165");
  test.command.environment.insert(workspace.environment.begin(), workspace.environment.end());
  return test;
}

}  // namespace

std::vector<TestCommand> build_with_meson(Workspace& workspace) {
  configure(workspace);
  const Json listed = introspect(workspace, "tests");
  const std::vector<BuildTarget> targets = read_targets(workspace, listed);
  Words ninja = needed_targets(workspace, targets);
  ninja.insert(ninja.begin(), {"ninja", jobs_flag()});
  workspace.run(building, {ninja, workspace.build_folder()});
  if (listed.empty()) return unregistered_tests(workspace, targets);

  const Words should_fail = expected_failures(workspace);
  std::vector<TestCommand> tests;
  for (const Json& json : listed) {
    tests.push_back(read_test(workspace, json));
    tests.back().will_fail =
        should_fail.size() == listed.size() && should_fail[tests.size() - 1] == "1";
  }
  return tests;
}

}  // namespace culprit
