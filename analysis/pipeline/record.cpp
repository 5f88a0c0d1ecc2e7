// Takes in a test run that the user starts.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/pipeline/binaries.h"
#include "analysis/pipeline/checkout.h"
#include "analysis/pipeline/exchange.h"
#include "analysis/pipeline/merging.h"
#include "analysis/pipeline/surroundings.h"
#include "analysis/runner/build/user_files.h"
#include "analysis/runner/testing.h"
#include "analysis/store/merge.h"
#include "analysis/support/hash.h"

namespace culprit {
namespace {

/// Names travel in bundles, so options and assignments, which may hold secrets, are left out.
std::string default_name(const std::vector<std::string>& arguments) {
  auto word = arguments.begin();
  while (word + 1 != arguments.end() && (*word == "env" || word->find('=') != word->npos)) ++word;
  std::string name = fs::path(*word).filename();
  const auto is_setting = [](const std::string& text) {
    return text.starts_with('-') || text.find_first_of("=:@") != text.npos;
  };
  for (++word; word != arguments.end() && !is_setting(*word); ++word) name += " " + *word;
  if (word == arguments.end()) return name;
  const std::vector<std::string> rest(word, arguments.end());
  return fmt::format("{} #{:06x}", name, content_hash(encode(rest)) & 0xffffff);
}

bool is_in_build_folder(const fs::path& root, const fs::path& path) {
  fs::path folder = root;
  return std::ranges::any_of(path.parent_path(),
                             [&](const fs::path& name) { return is_build_folder(folder /= name); });
}

/// The sources that any checkout of the project has, as they were compiled.
FileHashes checked_out_sources(const fs::path& root, const Program& program) {
  FileHashes files;
  for (const auto& [key, unit] : program.units) {
    for (const SourceFile& file : unit.files) {
      if (file.classification.role != Role::generated) files.emplace(file.path, file.hash);
    }
  }
  std::erase_if(files, [&](const auto& file) {
    return file_stamp(root / file.first) == 0 || is_in_build_folder(root, file.first);
  });
  return files;
}

}  // namespace

Tally record_command(const Project& project, const std::string& name,
                     const std::vector<std::string>& arguments, const Monitor& monitor,
                     int& exit_status) {
  if (arguments.empty()) {
    throw Error("there is no command to record", "Give one, as in `culprit record -- make test`.");
  }
  TestCommand command{.name = name.empty() ? default_name(arguments) : name};
  command.command = {.arguments = arguments, .directory = fs::current_path()};
  Catalog own_catalog;
  TestRun run = record_tests(project, command, own_catalog, monitor, exit_status);
  for (const std::string& note : run.notes) monitor.note(note);

  Snapshot recorded;
  for (TestResult& result : run.results) {
    const std::string test = result.test.name;
    recorded.tests[test] = {std::move(result)};
  }
  add_binaries_of_tests(recorded, monitor);
  if (!traces_product_code(recorded, own_catalog)) {
    throw Error("the command left no trace of product code, so nothing was recorded",
                "Build the tests with CC=culprit-cc and CXX=culprit-c++, and do not strip them.");
  }
  recorded.manifest.files = checked_out_sources(project.root, recorded.program);
  if (recorded.manifest.files.empty()) {
    throw Error(
        "the command's programs were not built from the sources in " + project.root.string(),
        "Run `culprit record` in the project that they were built from.");
  }
  recorded.manifest.commands[command.name].fingerprint =
      content_hash(to_shell(command.command), environment_hash());
  if (const auto stale = stale_files(project.root, recorded.manifest); !stale.empty()) {
    monitor.note(stale.front() + " has changed since the tests were built.");
  }

  merge_into_store(project, monitor, [&](Snapshot& snapshot, Catalog& catalog) {
    Snapshot renumbered = recorded;
    Renumbering renumber(own_catalog, catalog);
    for (auto& [test, kept] : renumbered.tests) {
      monitor.throw_if_cancelled();
      if (kept.result.trace) kept.result.trace = renumber(*kept.result.trace);
    }
    merge_recorded(snapshot, std::move(renumbered));
  });
  return tally(recorded);
}

}  // namespace culprit
