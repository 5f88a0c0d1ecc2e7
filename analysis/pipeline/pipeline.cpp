// One run: build, choose the tests, run them, store, diagnose, experiment.
#include "analysis/pipeline/pipeline.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <future>
#include <thread>

#include "analysis/pipeline/binaries.h"
#include "analysis/pipeline/checkout.h"
#include "analysis/pipeline/experimenting.h"
#include "analysis/pipeline/latest.h"
#include "analysis/pipeline/run_lock.h"
#include "analysis/pipeline/selection.h"
#include "analysis/pipeline/surroundings.h"

namespace culprit {
namespace {

std::vector<TestCase> shown_cases(const std::map<std::string, KeptResult>& tests) {
  std::vector<TestCase> cases;
  for (const auto& [name, kept] : tests) {
    if (!kept.hidden) cases.push_back(kept.result.test);
  }
  return cases;
}

std::map<std::string, Binary> stamped(const std::vector<fs::path>& files) {
  std::map<std::string, Binary> binaries;
  for (const fs::path& file : files) {
    std::error_code gone;
    const fs::path real = fs::canonical(file, gone);
    if (!gone) binaries[real].stamp = file_stamp(real);
  }
  return binaries;
}

void require_evidence(const Snapshot& snapshot, const Catalog& catalog) {
  if (traces_product_code(snapshot, catalog)) return;
  const std::vector<TestCase> cases = shown_cases(snapshot.tests);
  if (cases.empty() && !snapshot.manifest.filter.empty()) {
    throw Error(fmt::format("no test matches {}", fmt::join(snapshot.manifest.filter, " or ")),
                "Run without the filter to see the tests' names.");
  }
  std::string cause = "no test left a trace of product code";
  const auto failed = std::ranges::find_if(cases, is_failure, &TestCase::verdict);
  if (failed != cases.end()) cause += fmt::format("; {} failed: {}", failed->name, failed->message);
  throw Error(cause,
              "The tests must run programs that the build makes. `culprit doctor` shows the test "
              "commands, and which files count as product code.");
}

class Run {
 public:
  Run(const Project& project, const RunOptions& options, const Monitor& monitor)
      : project_(project),
        options_(options),
        monitor_(monitor),
        store_(Store::create(project.state)) {}

  Diagnosis carry_out() {
    Diagnosis first = first_diagnosis();
    return refine(project_, *store_, build_, std::move(first), std::move(loaded_), options_,
                  monitor_);
  }

 private:
  Diagnosis first_diagnosis() {
    const Manifest earlier = store_->manifest();
    // An incremental build mostly leaves a core free for this.
    std::packaged_task<Snapshot(std::stop_token)> load(
        [&](const std::stop_token& stop) { return store_->load(*catalog_, stop); });
    std::future<Snapshot> before = load.get_future();
    std::jthread loader(std::move(load));
    const std::uint64_t started = file_time_now();
    build_ = build_project(project_, options_.build, monitor_);
    fingerprints_ = command_fingerprints(build_, options_.tests);
    snapshot_.manifest = {.reusable = true,
                          .uses_history = !options_.no_history,
                          .files = build_.files,
                          .files_read_at = started,
                          .layout = build_.layout,
                          .products = build_products(project_, build_, earlier),
                          .configure_arguments = options_.build.configure_arguments,
                          .filter = options_.tests.only};
    // The build remembers its arguments.
    if (snapshot_.manifest.configure_arguments.empty()) {
      snapshot_.manifest.configure_arguments = earlier.configure_arguments;
    }
    if (is_needless(earlier)) {
      loader = {};
      before = {};
      catalog_ = nullptr;
      return stored_diagnosis(project_, *store_, options_.diagnosis, monitor_.stop);
    }

    monitor_.progress({.stage = "Reading graphs"});
    const std::stop_callback forward(monitor_.stop, [&] { loader.request_stop(); });
    Snapshot past = take_over_history(before.get());
    if (!options_.no_history) {
      test_options_.usual_work = [&](const std::string& test) {
        return usual_work(test, past, snapshot_.program, *catalog_);
      };
    }
    test();
    require_evidence(snapshot_, *catalog_);
    keep_green_traces(snapshot_, std::move(past.green), options_.tests.only.empty());
    snapshot_.program.functions.merge(past.program.functions);
    save_snapshot(project_, *store_, snapshot_, *catalog_, monitor_.stop);
    if (options_.on_verdicts) options_.on_verdicts(shown_cases(snapshot_.tests));
    monitor_.progress({.stage = "Diagnosing"});
    loaded_ = std::make_unique<LoadedResults>(*store_, std::move(snapshot_), std::move(catalog_),
                                              options_.diagnosis.focus, monitor_.stop);
    return stored_diagnosis(project_, *store_, options_.diagnosis, monitor_.stop, loaded_.get());
  }

  bool is_needless(const Manifest& earlier) const {
    if (options_.no_history || !options_.tests.only.empty()) return false;
    Manifest now = snapshot_.manifest;
    now.binaries = stamped(build_.binaries);
    const auto results = store_->results_without_traces();
    if (!all_results_hold(earlier, results, now, fingerprints_)) return false;
    note_reuse(0, results.size());
    if (options_.on_verdicts) options_.on_verdicts(shown_cases(results));
    return true;
  }

  /// Reads the new graphs and keeps the results that still hold. Returns the green traces so far,
  /// with their graphs.
  Snapshot take_over_history(Snapshot before) {
    add_binaries(snapshot_, build_.binaries, before, monitor_);
    if (!has_product_code(snapshot_.program)) {
      throw Error("no product code was instrumented",
                  "The build must compile with $CC and $CXX. `culprit doctor` shows how the "
                  "project is built, and which files count as product code.");
    }
    std::map<std::string, GreenTrace> green = green_traces(before);
    if (options_.no_history) {
      before.manifest = {};
      before.tests.clear();
    }
    for (const auto& [name, kept] : before.tests) {
      if (!is_failure(kept.result.test.verdict)) continue;
      test_options_.known_failing.insert(kept.result.test.command);
      test_options_.known_failing_cases.insert(name);
    }
    reuse_results(before, snapshot_, build_.tests, fingerprints_, *catalog_, monitor_);
    return {.program = std::move(before.program), .green = std::move(green)};
  }

  void test() {
    TestOptions& options = test_options_;
    const auto run = [&] {
      // Whoever names tests wants them run.
      if (options.only.empty()) settle(snapshot_, options);
      TestRun outcome = run_tests(project_, build_, options, *catalog_, monitor_);
      for (const std::string& note : outcome.notes) monitor_.note(note);
      std::set<std::string> names = add_run(snapshot_, std::move(outcome), options);
      add_binaries_of_tests(snapshot_, monitor_);
      return names;
    };
    std::set<std::string> fresh = run();
    if (!options.only.empty()) return;
    if (drop_entangled(snapshot_, fresh, *catalog_)) fresh.merge(run());
    const auto ran = std::ranges::count_if(
        snapshot_.tests, [&](const auto& entry) { return fresh.contains(entry.first); });
    note_reuse(ran, snapshot_.tests.size() - ran);
  }

  void note_reuse(std::size_t ran, std::size_t reused) const {
    if (reused == 0) return;
    monitor_.note(fmt::format("Ran {} of {} tests, and reused {} that no change could affect.", ran,
                              ran + reused, reused));
  }

  const Project& project_;
  const RunOptions& options_;
  const Monitor& monitor_;
  std::unique_ptr<Store> store_;
  Build build_;
  Fingerprints fingerprints_;
  std::unique_ptr<Catalog> catalog_ = std::make_unique<Catalog>();
  Snapshot snapshot_;
  std::unique_ptr<LoadedResults> loaded_;  ///< Takes over those two once they are saved.
  TestOptions test_options_ = options_.tests;
};

}  // namespace

Diagnosis run_pipeline(const Project& project, const RunOptions& options, const Monitor& monitor) {
  const RunLock lock(project, monitor);
  return replacing_damaged_store(project, monitor,
                                 [&] { return Run(project, options, monitor).carry_out(); });
}

}  // namespace culprit
