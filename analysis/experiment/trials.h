// Runs tests in a sandbox with a change switched on, and says what became of each.
#pragma once

#include <list>
#include <map>
#include <mutex>
#include <set>

#include "analysis/experiment/budget.h"
#include "analysis/experiment/suite.h"
#include "analysis/sandbox/sandbox.h"

namespace culprit::experiment {

/// One thread's means of running things.
struct Worker {
  Sandbox& sandbox;
  std::stop_token stop;
};

/// A version of the programs.
struct Version {
  std::string layer;
  std::vector<CulpritChoice> choices{};  ///< With none, the layer itself is the change.
  std::uint32_t first_execution = 0;
  std::uint32_t last_execution = 0;
};

/// How a test command is started and ended. CulpritOrders and sandbox::Job describe the members.
struct Manner {
  std::optional<std::uint32_t> fork_at;
  bool selects = true;  ///< Leaves out the command's other cases, as far as its harness can.
  std::uint32_t stop_at = 0;
  bool stops_after_failure = false;
  bool keeps_files = false;
  std::uint32_t census_slots = 0;
  std::uint64_t fuel = 0;   ///< If not 0, in place of what the tests' traces suggest.
  bool is_patient = false;  ///< For a run without a change, whose needs are not known yet.
};

struct Run : sandbox::Report {
  Verdict verdict = Verdict::passed;  ///< Of the command as a whole.
  std::uint64_t steps = 0;

  bool is_abnormal() const { return verdict == Verdict::crashed || verdict == Verdict::timeout; }
  /// The boundaries that test code has passed.
  std::uint32_t checks() const { return progress.boundaries - progress.assertions; }
  std::vector<const CulpritTrialEvent*> failures() const;
};

enum class Fate { passed, failed, not_run };

struct Checked {
  Tests passed;
  Tests failed;
  /// Even unchanged, they end otherwise in the sandbox than outside it.
  Tests unusable;

  std::size_t tried() const { return passed.size() + failed.size(); }
};

/// Thread-safe.
class Trials {
 public:
  Trials(const Specimen& specimen, const Suite& suite, Budget& budget)
      : specimen_(specimen), suite_(suite), budget_(budget), standings_(suite.tests.size()) {}

  /// All the tests must be of one command.
  Run run(const Worker& worker, const Version& version, const Tests& tests, const Manner& manner);
  std::vector<Fate> fates(const Run& run, const Tests& tests);

  /// The quickest way in which the test ends as it did outside, in a layer with nothing changed.
  std::optional<Manner> manner_for(const Worker& worker, const std::string& layer, TestId test);

  /// Runs tests, as far as possible in their order and in few processes, until `most_failures` have
  /// failed. A layer that is itself the change has all cases of each command run.
  Checked check(const Worker& worker, const Version& version, const Tests& tests,
                std::size_t most_failures = SIZE_MAX);

 private:
  struct Standing {
    bool is_checked = false;
    bool is_usable = true;
    bool selects = true;
    bool has_own_marks = false;
  };
  struct Habits {
    bool needs_cold_start = false;
    std::uint64_t overhead_steps = 0;
    std::uint32_t milliseconds = 0;
    std::uint32_t checks = 0;  ///< How many a list of checks makes with nothing changed.
    bool is_surveyed = false;
    /// The keys of the cases, and outside any case the lines, that fail with nothing changed.
    std::set<std::uint64_t> known_failures;
  };

  Habits& habits_of(const TestCommand& command);
  std::uint64_t fuel_for(const Tests& tests, const Habits& habits, bool is_patient) const;
  sandbox::Job job_for(const Version& version, const Tests& tests, const Manner& manner);
  Manner usual_manner(const Tests& tests);
  Standing standing_of(TestId test);
  bool survey(const Worker& worker, const Tests& tests, const Manner& manner);
  Tests take_batch(std::list<TestId>& waiting, const Test& first, std::size_t most) const;

  const Specimen& specimen_;
  const Suite& suite_;
  Budget& budget_;
  std::mutex mutex_;
  std::vector<Standing> standings_;
  std::map<const TestCommand*, Habits> habits_;
};

/// A mended test may go on for much longer than the steps that it took to fail.
std::uint64_t fuel_for_mending(std::uint64_t steps, const Suite& suite);

}  // namespace culprit::experiment
