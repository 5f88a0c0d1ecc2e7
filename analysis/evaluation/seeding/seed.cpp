#include "analysis/evaluation/seeding/seed.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "analysis/evaluation/collection.h"
#include "analysis/evaluation/seeding/rewrites.h"
#include "analysis/support/stopwatch.h"
#include "analysis/support/text.h"
#include "analysis/support/workers.h"

namespace culprit::evaluation {
namespace {

constexpr std::size_t tries_per_case = 20;
constexpr std::size_t spare_tries = 50;
constexpr int tries_per_rewrite = 3;

/// A trial whose tests take this much longer than the first run did is taken to hang.
constexpr double most_slowdown = 10;
constexpr double spare_seconds = 10;

using Names = std::set<std::string>;

class Seeder {
 public:
  explicit Seeder(const SeedOptions& options)
      : options_(options),
        work_(options.work),
        original_(open_project(options.project).root),
        settings_{.group = original_.filename(),
                  .project = "../project",
                  .buggy = "buggy",
                  .fixed = Overlay(),
                  .arguments = options.arguments,
                  .timeout_seconds = options.timeout_seconds} {
    if (options.regression) settings_.before = Overlay();
    set_.folder = options.into / fmt::format("{}-{}-{}", settings_.group,
                                             options.regression ? "regressions" : "faults",
                                             options.random_seed);
  }

  SeededSet carry_out(const Monitor& monitor) {
    require_place();
    spare_bench_ = std::make_unique<Bench>(work_, original_);
    study_original(*spare_bench_, monitor);
    run_workers(options_.jobs, std::min<std::size_t>(options_.count, faults_.size()), monitor,
                [&](const Monitor& shared) { work(shared); });
    if (set_.cases > 0) return set_;
    throw Error(fmt::format("none of the {} tried made a case", counted(set_.tried, "fault")),
                options_.regression
                    ? fmt::format("A fault must make some tests fail and leave others passing, and "
                                  "the failing ones must run about {} lines that can be rewritten.",
                                  fewest_changed_lines)
                    : "A fault must make some tests fail and leave others passing.");
  }

 private:
  void require_place() const {
    if (within(fs::weakly_canonical(fs::absolute(options_.into)), original_)) {
      throw Error("the cases would be inside the project", "Name another folder with --into.");
    }
    if (fs::exists(fs::symlink_status(set_.folder))) {
      throw Error(set_.folder.string() + " is there already",
                  "Choose another --random-seed for more cases, or remove the folder.");
    }
  }

  void study_original(const Bench& bench, const Monitor& monitor) {
    const Stopwatch stopwatch;
    const std::vector<TestCase> tests = bench.run(settings_, Bench::History::forget, monitor);
    most_seconds_ = (most_slowdown * stopwatch.seconds()) + spare_seconds;
    sound_ = SoundTests::from(tests);
    if (sound_.passed.size() < 2) {
      throw Error(fmt::format("the project has {}", counted(sound_.passed.size(), "passing test")),
                  "A case needs one test that the fault breaks, and one that it does not.");
    }
    if (const auto failing = std::ranges::count_if(tests, is_failure, &TestCase::verdict)) {
      monitor.note(fmt::format("Leaving aside {} that did not pass.", counted(failing, "test")));
    }
    sources_ = tested_sources(bench.project());
    const auto knowledge = latest_knowledge(bench.project());
    Chance chance(options_.random_seed);
    faults_ = propose_faults(
        find_sites(*knowledge, sources_, {sound_.passed.begin(), sound_.passed.end()}),
        (tries_per_case * options_.count) + spare_tries, chance);
  }

  void work(const Monitor& monitor) {
    std::unique_lock lock(mutex_);
    std::unique_ptr<Bench> bench = std::move(spare_bench_);
    while (next_ < faults_.size() && set_.cases < options_.count) {
      const std::size_t index = next_++;
      monitor.progress({"Seeding", set_.cases, options_.count, ""});
      lock.unlock();
      if (!bench) bench = std::make_unique<Bench>(work_, original_);
      std::optional<Texts> overlay = try_fault(*bench, index, monitor);
      lock.lock();
      finished_[index] = std::move(overlay);
      // Cases are numbered in the order of the faults, whichever trial ends first.
      for (; finished_.contains(set_.tried) && set_.cases < options_.count; ++set_.tried) {
        const auto outcome = finished_.extract(set_.tried);
        if (outcome.mapped()) write_case(faults_[set_.tried], *outcome.mapped(), monitor);
      }
    }
  }

  /// The tests that the texts break. Empty if they do not build, hang a test or leave none passing.
  Names broken_tests(Bench& bench, const Texts& texts, const Monitor& monitor) const try {
    std::stop_source stop;
    const std::stop_callback forward(monitor.stop, [&] { stop.request_stop(); });
    std::optional<Stopwatch> testing;
    const auto watch = [&](const Progress& progress) {
      if (!testing && progress.stage == "Testing") testing.emplace();
      if (testing && testing->seconds() > most_seconds_) stop.request_stop();
    };
    bench.lay(texts);
    Names broken;
    bool some_pass = false;
    for (const TestCase& test : bench.run(settings_, Bench::History::keep,
                                          {.progress = watch, .stop = stop.get_token()})) {
      if (!sound_.counts(test)) continue;
      // Such verdicts depend on the machine, and the case would not be the same on another.
      if (test.verdict == Verdict::timeout || test.verdict == Verdict::flaky) return {};
      if (is_failure(test.verdict)) broken.insert(test.name);
      some_pass |= test.verdict == Verdict::passed;
    }
    return some_pass ? broken : Names();
  } catch (const Error&) {
    monitor.throw_if_cancelled();
    return {};
  }

  /// The files of the case, if the fault makes one.
  std::optional<Texts> try_fault(Bench& bench, std::size_t index, const Monitor& monitor) const {
    const Fault& fault = faults_[index];
    Texts faulty = edited(sources_, {fault.edit});
    const Names broken = broken_tests(bench, faulty, monitor);
    if (broken.empty()) return std::nullopt;
    if (!options_.regression) return faulty;

    const auto knowledge = latest_knowledge(bench.project());
    const Texts sources = tested_sources(bench.project());
    const std::vector<Site> sites = find_sites(*knowledge, sources, broken);
    Chance chance((std::uint64_t{options_.random_seed} << 32) + index);
    for (int tries = 0; tries < tries_per_rewrite; ++tries) {
      Texts changed = edited(sources, propose_rewrites(sites, fault, chance));
      if (changed.empty()) break;
      changed.insert(faulty.begin(), faulty.end());
      if (broken_tests(bench, changed, monitor) == broken) return changed;
    }
    return std::nullopt;
  }

  void write_case(const Fault& fault, const Texts& overlay, const Monitor& monitor) {
    if (set_.cases == 0) copy_project(work_, original_, set_.folder / "project");
    const std::string name = fmt::format("{:04}-{}", ++set_.cases, fault.kind);
    Bug bug = settings_;
    bug.faults = fault.lines;
    for (const auto& [path, text] : overlay)
      write_file(set_.folder / name / bug.buggy / path, text);
    // Last, so that a case that can be found is whole.
    write_file(set_.folder / name / case_file_name, case_file_text(bug));
    monitor.note(fmt::format("{}: {}:{}", name, bug.faults[0].file, bug.faults[0].line));
  }

  const SeedOptions& options_;
  WorkFolder work_;
  fs::path original_;
  Bug settings_;  ///< What all the cases have in common.
  SoundTests sound_;
  Texts sources_;
  std::vector<Fault> faults_;
  double most_seconds_ = 0;

  std::mutex mutex_;
  std::unique_ptr<Bench> spare_bench_;
  std::size_t next_ = 0;
  std::map<std::size_t, std::optional<Texts>> finished_;
  SeededSet set_;
};

}  // namespace

SeededSet seed_faults(const SeedOptions& options, const Monitor& monitor) {
  return Seeder(options).carry_out(monitor);
}

}  // namespace culprit::evaluation
