#include "analysis/evaluation/collection.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "analysis/evaluation/kept_evidence.h"
#include "analysis/pipeline/experimenting.h"
#include "analysis/runner/build/state_file.h"
#include "analysis/support/stopwatch.h"
#include "analysis/support/text.h"
#include "analysis/support/workers.h"

namespace culprit::evaluation {
namespace {

fs::path evidence_file(WorkFolder& work, const Bug& bug) {
  return work.file("evidence", work.evidence_key(bug));
}

struct KeptFindings {
  std::uint64_t runs = 0;
  bool uses_corrections = true;
  Findings findings;

  CULPRIT_FIELDS(runs, uses_corrections, findings)
};

fs::path findings_file(WorkFolder& work, const Bug& bug) {
  return work.file("findings", work.evidence_key(bug));
}

/// A version of a case cannot be run.
class Unusable : public Error {
  using Error::Error;
};

/// Hands out bugs so that as few builds as possible are made. Thread-safe.
class Queue {
 public:
  explicit Queue(const std::vector<const Bug*>& bugs) {
    for (const Bug* bug : bugs) projects_[bug->project].waiting.push_back(bug);
  }

  /// The next bug of the project that the worker has built, or else of one that nobody has begun,
  /// or else of one with enough left to be worth another build. Null at the end.
  const Bug* take(const fs::path& built) {
    const std::scoped_lock lock(mutex_);
    const auto appeal = [&](const auto& entry) {
      const std::size_t left = entry.second.waiting.size();
      const bool is_own = entry.first == built;
      const bool is_worthwhile = left > (is_own || !entry.second.begun ? 0 : 1);
      return std::tuple(is_worthwhile, is_own, !entry.second.begun, left);
    };
    const auto best = std::ranges::max_element(projects_, {}, appeal);
    if (best == projects_.end() || !std::get<0>(appeal(*best))) return nullptr;
    best->second.begun = true;
    const Bug* bug = best->second.waiting.front();
    best->second.waiting.pop_front();
    return bug;
  }

 private:
  struct Share {
    std::deque<const Bug*> waiting;
    bool begun = false;
  };

  std::mutex mutex_;
  std::map<fs::path, Share> projects_;
};

class Collector {
 public:
  Collector(const std::vector<const Bug*>& bugs, WorkFolder& work, const CollectionOptions& options)
      : queue_(bugs), total_(bugs.size()), work_(work), options_(options) {}

  void work(const Monitor& monitor) {
    std::optional<Bench> bench;
    while (const Bug* bug = queue_.take(bench ? bench->original() : fs::path())) {
      monitor.throw_if_cancelled();
      if (!bench || bench->original() != bug->project) bench.emplace(work_, bug->project);
      const Stopwatch stopwatch;
      const KeptEvidence kept = collect(*bug, *bench, {.stop = monitor.stop});
      const Effort& effort = options_.effort;
      work_.save(
          findings_file(work_, *bug),
          encode(KeptFindings{effort.runs, effort.uses_corrections, kept.knowledge->findings}));
      work_.save(evidence_file(work_, *bug), encode_evidence(kept));
      monitor.note(fmt::format("[{}/{}] {}: {} ({:.1f} s)", ++done_, total_, bug->name,
                               outcome_of(kept), stopwatch.seconds()));
    }
  }

 private:
  /// What this call knows of one fixed program.
  struct Reference {
    std::mutex mutex;
    std::optional<SoundTests> tests;
    std::string trouble;
  };

  static std::size_t failing_tests(const Knowledge& knowledge) {
    return std::ranges::count_if(
        knowledge.results, [](const TestResult& each) { return is_failure(each.test.verdict); });
  }

  static std::string outcome_of(const KeptEvidence& kept) {
    if (!kept.left_out.empty()) return std::string(line_of(kept.left_out, 1));
    const Findings& findings = kept.knowledge->findings;
    std::string outcome = fmt::format("{} of {} failing", failing_tests(*kept.knowledge),
                                      counted(kept.knowledge->results.size(), "test"));
    if (findings.milliseconds > 0) {
      outcome += fmt::format(", {} in {:.1f} s{}", counted(findings.experiments, "experiment"),
                             findings.milliseconds / 1000.0,
                             findings.experiments_to_first_fix > 0 ? ", a verified fix" : "");
    }
    for (const std::string& note : findings.notes) outcome += "; " + note;
    return outcome;
  }

  static std::vector<TestCase> run(Bench& bench, const Bug& bug, const Overlay& overlay,
                                   std::string_view version, Bench::History history,
                                   const Monitor& monitor) try {
    bench.lay(overlay);
    return bench.run(bug, history, monitor);
  } catch (const Error& error) {
    monitor.throw_if_cancelled();
    throw Unusable(fmt::format("the {} program cannot be run: {}", version, error.what()));
  }

  const SoundTests& sound_tests(const Bug& bug, const auto& run_fixed) {
    const std::uint64_t key = work_.version_key(bug, *bug.fixed);
    std::unique_lock finding(mutex_);
    Reference& reference = references_[key];
    finding.unlock();
    const std::scoped_lock lock(reference.mutex);
    if (!reference.trouble.empty()) throw Unusable(reference.trouble);
    const fs::path file = work_.file("verdicts", key);
    if (!reference.tests && !options_.fresh) reference.tests = load_state<SoundTests>(file);
    if (reference.tests) return *reference.tests;
    try {
      reference.tests = SoundTests::from(run_fixed());
    } catch (const Unusable& error) {
      reference.trouble = error.what();
      throw;
    }
    work_.save(file, encode(*reference.tests));
    return *reference.tests;
  }

  KeptEvidence collect(const Bug& bug, Bench& bench, const Monitor& monitor) try {
    using enum Bench::History;
    const auto run_before = [&] {
      return run(bench, bug, *bug.before, "earlier", forget, monitor);
    };
    bool before_has_run = false;
    const auto run_fixed = [&] {
      before_has_run = bug.fixed == bug.before;
      return run(bench, bug, *bug.fixed, "fixed", forget, monitor);
    };
    const SoundTests* sound = bug.fixed ? &sound_tests(bug, run_fixed) : nullptr;
    if (bug.before && !before_has_run) run_before();

    const Stopwatch stopwatch;
    run(bench, bug, bug.buggy, "buggy", bug.before ? keep : forget, monitor);
    KeptEvidence kept{.milliseconds = static_cast<std::uint64_t>(stopwatch.seconds() * 1000)};
    kept.knowledge = latest_knowledge(bench.project());
    kept.sources = tested_sources(bench.project());
    const std::size_t failing = failing_tests(*kept.knowledge);
    if (failing == 0) return {.left_out = "no test fails"};
    std::erase_if(kept.knowledge->results, [&](const TestResult& result) {
      return sound != nullptr && !sound->counts(result.test);
    });
    if (failing_tests(*kept.knowledge) == 0) {
      return {.left_out = "no test fails that passes on the fixed program"};
    }
    if (!options_.effort.is_none()) {
      kept.knowledge->findings = experiment_on(bench.project(), *kept.knowledge, options_.effort,
                                               {.model = options_.model_for(bug)}, monitor);
    }
    return kept;
  } catch (const Unusable& error) {
    return {.left_out = error.what()};
  }

  Queue queue_;
  std::size_t total_;
  std::atomic<std::size_t> done_ = 0;
  WorkFolder& work_;
  const CollectionOptions& options_;
  std::mutex mutex_;
  std::map<std::uint64_t, Reference> references_;
};

}  // namespace

SoundTests SoundTests::from(const std::vector<TestCase>& fixed) {
  SoundTests sound;
  for (const TestCase& test : fixed) {
    (test.verdict == Verdict::passed ? sound.passed : sound.others).push_back(test.name);
    if (test.verdict == Verdict::skipped) continue;
    (test.verdict == Verdict::passed ? sound.commands : sound.troubled_commands)
        .push_back(test.command);
  }
  for (auto* names : {&sound.passed, &sound.others, &sound.commands, &sound.troubled_commands}) {
    std::ranges::sort(*names);
    names->erase(std::unique(names->begin(), names->end()), names->end());
  }
  return sound;
}

bool SoundTests::counts(const TestCase& test) const {
  using std::ranges::binary_search;
  return binary_search(passed, test.name) ||
         (!binary_search(others, test.name) && binary_search(commands, test.command) &&
          !binary_search(troubled_commands, test.command));
}

Effort counted_effort(double seconds, bool uses_corrections) {
  constexpr double runs_per_second = 4000;
  return {0, static_cast<std::uint64_t>(std::ceil(seconds * runs_per_second)), 1, uses_corrections};
}

std::optional<KeptEvidence> read_evidence(WorkFolder& work, const Bug& bug,
                                          const std::optional<Effort>& wanted) try {
  KeptEvidence kept = decode_evidence(read_file(evidence_file(work, bug)));
  if (!kept.left_out.empty() || (wanted && wanted->is_none())) return kept;
  auto stored = load_state<KeptFindings>(findings_file(work, bug)).value_or(KeptFindings());
  if (wanted &&
      (stored.runs != wanted->runs || stored.uses_corrections != wanted->uses_corrections))
    return std::nullopt;
  kept.knowledge->findings = std::move(stored.findings);
  return kept;
} catch (const Error&) {
  return std::nullopt;
}

void collect_evidence(const std::vector<const Bug*>& bugs, WorkFolder& work,
                      const CollectionOptions& options, const Monitor& monitor) {
  Collector collector(bugs, work, options);
  run_workers(options.jobs, bugs.size(), monitor,
              [&](const Monitor& shared) { collector.work(shared); });
}

}  // namespace culprit::evaluation
