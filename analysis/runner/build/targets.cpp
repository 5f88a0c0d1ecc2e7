#include "analysis/runner/build/targets.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/runner/build/state_file.h"
#include "analysis/support/text.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

bool is_extra(const fs::path& source) {
  const fs::path folder = source.parent_path();
  return std::any_of(folder.begin(), folder.end(), [](const fs::path& name) {
    return names_extras(name.native()) || is_any(name.native(), {"example", "doc", "docs"});
  });
}

bool is_needed(const BuildTarget& target) {
  if (target.is_named_by_tests) return true;
  if (!target.is_default || target.kind == BuildTarget::Kind::archive || is_fuzzer(target))
    return false;
  if (target.file.empty()) {
    return std::ranges::none_of(words_of(target.name), [](const std::string& word) {
      return is_any(word, {"doc", "docs", "doxygen", "format", "lint"});
    });
  }
  return target.sources.empty() || !is_extra(target.sources[0]);
}

}  // namespace

bool is_fuzzer(const BuildTarget& target) {
  return target.kind == BuildTarget::Kind::program && !target.is_named_by_tests &&
         std::ranges::any_of(words_of(target.name), [](const std::string& word) {
           return is_any(word, {"fuzz", "fuzzer", "fuzzers", "fuzzing"});
         });
}

std::vector<std::string> needed_targets(const Workspace& workspace,
                                        const std::vector<BuildTarget>& targets) {
  if (!workspace.config.targets.empty()) return workspace.config.targets;
  // There is no telling what the user's own commands need.
  if (!workspace.config.tests.empty() || workspace.plan.test_script) return {"all"};
  std::vector<std::string> names;
  for (const BuildTarget& target : targets) {
    if (is_needed(target)) names.push_back(target.name);
  }
  return names.empty() ? std::vector<std::string>{"all"} : names;
}

bool is_test_program(const Workspace& workspace, const BuildTarget& target) {
  if (target.kind != BuildTarget::Kind::program) return false;
  return std::ranges::any_of(target.sources, [&](const fs::path& source) {
    const std::string text = read_if_present(workspace.in_copy(source));
    return !is_extra(source) &&
           classify(source.native(), text, workspace.plan.roles).role == Role::test;
  });
}

std::vector<TestCommand> unregistered_tests(const Workspace& workspace,
                                            const std::vector<BuildTarget>& targets) {
  std::vector<TestCommand> tests;
  std::vector<std::string> names;
  if (!workspace.config.tests.empty() || workspace.plan.test_script) return tests;
  for (const BuildTarget& target : targets) {
    if (!is_test_program(workspace, target) || !fs::exists(target.file)) continue;
    names.push_back(target.file.filename());
    tests.push_back({.name = names.back(),
                     .command = {{target.file}, target.file.parent_path()},
                     .serial = true});
  }
  if (!tests.empty()) {
    workspace.monitor.note(fmt::format("{} lists no tests, so these programs are run: {}.",
                                       to_string(workspace.plan.system), listed(names, 10)));
  }
  return tests;
}

std::vector<TestCommand> linked_test_programs(const Workspace& workspace) {
  std::vector<BuildTarget> targets;
  for (const fs::path& binary : workspace.toolchain.binaries()) {
    if (has_any(binary.filename().native(), {".so"})) continue;
    BuildTarget& target =
        targets.emplace_back(BuildTarget{.kind = BuildTarget::Kind::program, .file = binary});
    for (const fs::path& source : workspace.toolchain.sources_of(binary)) {
      if (const auto path = within(source, workspace.project.copy())) {
        target.sources.push_back(*path);
      }
    }
  }
  return unregistered_tests(workspace, targets);
}

}  // namespace culprit
