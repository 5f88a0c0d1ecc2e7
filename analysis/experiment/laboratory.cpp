#include "analysis/experiment/laboratory.h"

#include <algorithm>
#include <cstdlib>

#include "analysis/support/words.h"
#include "analysis/support/workers.h"

namespace culprit::experiment {
namespace {

/// The libraries that the tests load, and the installations of the programs that start them.
std::vector<fs::path> needed_folders(const Build& build, const Rebuilder& rebuilder) {
  std::vector<fs::path> folders = rebuilder.library_folders();
  std::set<std::string> programs;
  std::set<std::string> search_paths;
  if (const char* inherited = std::getenv("LD_LIBRARY_PATH")) search_paths.insert(inherited);
  for (const TestCommand& test : build.tests) {
    programs.insert(test.command.arguments[0]);
    const auto own = test.command.environment.find("LD_LIBRARY_PATH");
    if (own != test.command.environment.end()) search_paths.insert(own->second);
  }
  for (const std::string& path : search_paths)
    std::ranges::copy(split(path, ":"), std::back_inserter(folders));
  for (const std::string& name : programs) {
    const fs::path program =
        has_any(name, {"/"}) ? fs::path(name) : find_program(name).value_or("");
    if (!program.is_absolute()) continue;
    for (const fs::path& folder :
         {program.parent_path(), fs::weakly_canonical(program).parent_path()}) {
      folders.push_back(folder);
      if (is_any(folder.filename().native(), {"bin", "shims"}) &&
          folder.parent_path().filename() != ".local") {
        folders.push_back(folder.parent_path());
      }
    }
  }
  return folders;
}

}  // namespace

Laboratory::Laboratory(const Specimen& specimen, const Diagnosis& diagnosis, Budget& budget,
                       Ledger& ledger)
    : specimen(specimen),
      budget(budget),
      ledger(ledger),
      suite(specimen, diagnosis),
      rebuilder(specimen, budget),
      trials(specimen, suite, budget) {
  const SandboxPlan plan{.project = specimen.project.copy(),
                         .layers = rebuilder.layers(),
                         .runtime_folder = Toolchain::of(specimen.project).lib(),
                         .readable = needed_folders(specimen.build, rebuilder),
                         .limits = limits_for(budget.jobs())};
  while (sandboxes_.size() < budget.jobs()) sandboxes_.emplace_back(plan);
}

void Laboratory::for_each(std::size_t count, const std::stop_token& stop,
                          const std::function<void(const Worker&, std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> threads = 0;
  run_workers(budget.jobs(), count, {.stop = stop}, [&](const Monitor& shared) {
    const Worker worker{sandboxes_[threads++], shared.stop};
    for (std::size_t index = next++; index < count; index = next++) {
      shared.throw_if_cancelled();
      work(worker, index);
    }
  });
}

const std::string& Laboratory::source(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = sources_.try_emplace(path);
  if (is_new) entry->second = specimen.evidence.read_source(path);
  return entry->second;
}

std::set<std::string> Laboratory::binaries_of(const Tests& tests) const {
  std::set<std::string> binaries;
  for (const TestId test : tests) {
    for (const std::string& binary : suite.tests[test].result->binaries) {
      if (specimen.binaries.contains(binary)) binaries.insert(binary);
    }
  }
  return binaries;
}

bool Laboratory::has_unit(const std::string& binary, UnitKey unit) const {
  return std::ranges::binary_search(specimen.binaries.at(binary).units, unit);
}

}  // namespace culprit::experiment
