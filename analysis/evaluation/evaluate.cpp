#include "analysis/evaluation/evaluate.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/evaluation/collection.h"
#include "analysis/evaluation/kept_evidence.h"
#include "analysis/evidence/formulas.h"
#include "analysis/support/stopwatch.h"
#include "analysis/support/text.h"
#include "analysis/support/words.h"
#include "analysis/support/workers.h"
#include "analysis/tpp/model_file.h"

namespace culprit::evaluation {
namespace {

using Formula = double (*)(const Counts&);

/// Null for a method that needs more than a line's counts.
Formula formula_of(Method method) {
  const std::map<Method, Formula> formulas = {{Method::ochiai, ochiai},
                                              {Method::tarantula, tarantula},
                                              {Method::dstar, dstar},
                                              {Method::op2, op2}};
  const auto found = formulas.find(method);
  return found == formulas.end() ? nullptr : found->second;
}

fs::path model_for(const Bug& bug, const fs::path& given) {
  if (!fs::is_directory(given)) return given;
  fs::path own = held_out_model(given, bug.group);
  if (fs::exists(own)) return own;
  throw Error(
      fmt::format("{} has no model for the group '{}' of {}", given.string(), bug.group, bug.name),
      "`culprit train CASES --held-out DIR` writes one for each group.");
}

/// Ranks one bug in every way that is asked for.
class Trial {
 public:
  Trial(const Bug& bug, const KeptEvidence& kept, const EvaluationOptions& options,
        const std::stop_token& stop)
      : options_(options),
        model_(model_for(bug, options.model)),
        evidence_(kept.evidence(stop)),
        scorer_(evidence_.program, bug.faults),
        result_{.name = bug.name,
                .group = bug.group,
                .executable_lines = scorer_.executable_lines(),
                .run_seconds = static_cast<double>(kept.milliseconds) / 1000} {}

  BugResult carry_out() {
    for (const TestResult& each : evidence_.results) {
      result_.passing_tests += each.test.verdict == Verdict::passed;
      result_.failing_tests += is_failure(each.test.verdict);
      result_.crashing_tests += each.test.verdict == Verdict::crashed;
    }
    for (const Ranker& ranker : options_.rankers) {
      Outcome outcome = is_learned(ranker.options.method) ? rank_fused(ranker.options)
                                                          : rank_baseline(ranker.options.method);
      outcome.exam =
          std::min(1.0, outcome.ranks.line / static_cast<double>(result_.executable_lines));
      result_.outcomes.push_back(outcome);
    }
    if (options_.paper) {
      if (!first_learned_) first_learned_ = timed_diagnosis({}).diagnosis;
      result_.paper = measure_as_in_paper(evidence_, scorer_, *first_learned_);
    }
    if (first_learned_ && first_learned_->experiments > 0)
      result_.repair = repair_in(*first_learned_);
    return std::move(result_);
  }

 private:
  struct Timed {
    Diagnosis diagnosis;
    double seconds = 0;
  };

  Timed timed_diagnosis(DiagnosisOptions options) const {
    options.explained = 0;
    options.model = model_;
    const Stopwatch stopwatch;
    return {diagnose(evidence_, options), stopwatch.seconds()};
  }

  Outcome rank_fused(DiagnosisOptions options) {
    options.keep_signals = options_.keep_signals && result_.outcomes.empty();
    const auto [diagnosis, seconds] = timed_diagnosis(options);
    if (options.keep_signals) write_signal_rows(diagnosis.suspects);
    if (!first_learned_) first_learned_ = diagnosis;
    return {.ranks = scorer_.as_listed(diagnosis),
            .first_probability = diagnosis.suspects.empty() ? 0 : diagnosis.suspects[0].probability,
            .seconds = seconds};
  }

  Repair repair_in(const Diagnosis& diagnosis) const {
    const auto mending = std::ranges::find_if(diagnosis.suspects, [](const Suspect& suspect) {
      return std::ranges::any_of(
          suspect.fixes, [](const Fix& fix) { return fix.verified && fix.still_failing.empty(); });
    });
    const bool verified = mending != diagnosis.suspects.end();
    return {
        diagnosis.experiments, evidence_.findings->experiments_to_first_fix, verified,
        verified && scorer_.faulty_among(diagnosis.suspects)[mending - diagnosis.suspects.begin()]};
  }

  /// The baselines list the same lines with the same counts, so one diagnosis serves them all.
  Outcome rank_baseline(Method method) {
    if (!baseline_) {
      const bool wants_rank_cp = std::ranges::any_of(options_.rankers, [](const Ranker& ranker) {
        return ranker.options.method == Method::rankcp;
      });
      baseline_ = timed_diagnosis({.method = wants_rank_cp ? Method::rankcp : method});
    }
    const Diagnosis& diagnosis = baseline_->diagnosis;
    // No formula's order depends on the passing tests that ran no product code.
    Counts counts{.all_passing = static_cast<double>(result_.passing_tests)};
    for (const auto& group : diagnosis.groups)
      counts.all_failing += static_cast<double>(group.size());
    const Formula formula = formula_of(method);
    std::vector<double> scores;
    for (const Suspect& suspect : diagnosis.suspects) {
      counts.failing = suspect.failing_tests;
      counts.passing = suspect.passing_tests;
      scores.push_back(formula != nullptr ? formula(counts) : suspect.score);
    }
    return {.ranks = scorer_.by_scores(diagnosis.suspects, scores), .seconds = baseline_->seconds};
  }

  void write_signal_rows(const std::vector<Suspect>& suspects) {
    const std::vector<bool> faulty = scorer_.faulty_among(suspects);
    const auto out = std::back_inserter(result_.signal_rows);
    for (std::size_t i = 0; i < suspects.size(); ++i) {
      const Suspect& suspect = suspects[i];
      fmt::format_to(out, "{}\t{}\t{}\t{}\t{}\t{}\t{}", printable(result_.name),
                     printable(result_.group), printable(suspect.location.file), suspect.line(),
                     printable(suspect.function), faulty[i] ? 1 : 0, suspect.group);
      for (const float signal : suspect.signals) fmt::format_to(out, "\t{}", signal);
      result_.signal_rows += '\n';
    }
  }

  const EvaluationOptions& options_;
  fs::path model_;
  Evidence evidence_;
  Scorer scorer_;
  BugResult result_;
  std::optional<Timed> baseline_;
  std::optional<Diagnosis> first_learned_;
};

}  // namespace

std::vector<Ranker> choose_rankers(const std::vector<std::string>& methods,
                                   const std::vector<std::string>& without, bool ablate) {
  const std::vector<std::string_view> kinds = evidence_kinds();
  for (const std::string& kind : without) {
    if (std::ranges::count(kinds, kind) > 0) continue;
    throw Error("there is no kind of evidence named " + kind,
                fmt::format("The kinds are: {}.", fmt::join(kinds, ", ")));
  }
  std::set<Method> chosen;
  for (const std::string& name : methods) chosen.insert(parse_method(name));
  if (ablate || !without.empty()) chosen.insert(Method::fused);

  const auto fused_without = [](const std::vector<std::string>& left_out) {
    Ranker ranker{"fused", {.without = left_out}};
    for (const std::string& kind : left_out) ranker.name += " -" + kind;
    return ranker;
  };
  std::vector<Ranker> rankers;
  rankers.reserve(chosen.size());
  for (const Method method : chosen) {
    rankers.push_back(method == Method::fused
                          ? fused_without(without)
                          : Ranker{std::string(to_string(method)), {.method = method}});
  }
  for (const std::string_view kind : kinds) {
    if (!ablate || std::ranges::count(without, kind) > 0) continue;
    std::vector<std::string> fewer = without;
    fewer.emplace_back(kind);
    rankers.push_back(fused_without(fewer));
  }
  return rankers;
}

fs::path held_out_model(const fs::path& folder, const std::string& group) {
  return folder / (replace_all(replace_all(group, "%", "%25"), "/", "%2F") + ".model");
}

void visit_evidence(const std::vector<Bug>& bugs, const EvaluationOptions& options,
                    const std::string& stage, const Monitor& monitor,
                    const std::function<void(std::size_t, const KeptEvidence&)>& take) {
  using Run = EvaluationOptions::Run;
  WorkFolder work(options.work);
  const bool takes_any = options.run == Run::none && !options.effort.is_none();
  const std::optional<Effort> wanted = takes_any ? std::nullopt : std::optional(options.effort);
  std::vector<std::uint8_t> visited(bugs.size());
  const auto visit_what_is_kept = [&](bool takes_left_out) {
    for_each_index(options.jobs, bugs.size(), stage, monitor, [&](std::size_t i) {
      const auto kept = visited[i] != 0 ? std::nullopt : read_evidence(work, bugs[i], wanted);
      if (!kept || (!kept->left_out.empty() && !takes_left_out)) return;
      take(i, *kept);
      visited[i] = 1;
    });
  };

  if (options.run != Run::all) visit_what_is_kept(options.run != Run::missing_and_left_out);
  std::vector<const Bug*> missing;
  for (std::size_t i = 0; i < bugs.size(); ++i) {
    if (visited[i] == 0) missing.push_back(&bugs[i]);
  }
  if (options.run != Run::none && !missing.empty()) {
    monitor.note(fmt::format("Running {} of {}; the evidence is kept in {}.", missing.size(),
                             counted(bugs.size(), "case"), work.path().string()));
    collect_evidence(missing, work,
                     {options.jobs, options.run != Run::missing, options.effort,
                      [&](const Bug& bug) { return model_for(bug, options.model); }},
                     monitor);
    visit_what_is_kept(true);
  }
}

Evaluation evaluate(const EvaluationOptions& options, const Monitor& monitor) {
  const std::vector<Bug> bugs = find_bugs(options.cases, options.only);
  // A bad model should not come to light only after hours of collecting.
  std::set<fs::path> models;
  for (const Bug& bug : bugs) models.insert(model_for(bug, options.model));
  for (const fs::path& model : models) tpp::load_model(model);

  std::vector<std::optional<BugResult>> results(bugs.size());
  visit_evidence(bugs, options, "Ranking", monitor, [&](std::size_t i, const KeptEvidence& kept) {
    const Bug& bug = bugs[i];
    results[i] = kept.left_out.empty()
                     ? Trial(bug, kept, options, monitor.stop).carry_out()
                     : BugResult{.name = bug.name, .group = bug.group, .left_out = kept.left_out};
  });

  Evaluation evaluation;
  for (const Ranker& ranker : options.rankers) evaluation.rankers.push_back(ranker.name);
  for (std::size_t i = 0; i < bugs.size(); ++i) {
    evaluation.bugs.push_back(
        std::move(results[i])
            .value_or(BugResult{
                .name = bugs[i].name, .group = bugs[i].group, .left_out = "not run yet"}));
  }
  return evaluation;
}

std::string signal_table(const Evaluation& evaluation) {
  std::string table = "case\tgroup\tfile\tline\tfunction\tfaulty\tfailure_group";
  for (const std::string_view name : signal_names()) table += fmt::format("\t{}", name);
  table += '\n';
  for (const BugResult& bug : evaluation.bugs) table += bug.signal_rows;
  return table;
}

}  // namespace culprit::evaluation
