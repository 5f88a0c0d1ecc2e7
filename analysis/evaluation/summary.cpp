#include "analysis/evaluation/summary.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace culprit::evaluation {
namespace {

using Bugs = std::vector<const BugResult*>;

RankerSummary summarise_ranker(const Bugs& bugs, std::size_t ranker, const Bootstrap& bootstrap) {
  const auto each = [&](const auto& measure) {
    std::vector<double> values;
    for (const BugResult* bug : bugs) values.push_back(measure(bug->outcomes[ranker]));
    return values;
  };
  const auto top = [&](double Ranks::* rank, int cutoff) {
    return bootstrap.of_mean(
        each([&](const Outcome& o) { return o.ranks.*rank <= cutoff ? 100 : 0; }));
  };
  RankerSummary summary;
  for (std::size_t i = 0; i < line_cutoffs.size(); ++i) {
    summary.top[i] = top(&Ranks::line, line_cutoffs[i]);
  }
  for (std::size_t i = 0; i < function_cutoffs.size(); ++i) {
    summary.function_top[i] = top(&Ranks::function, function_cutoffs[i]);
  }
  const std::vector<double> ranks = each([](const Outcome& o) { return o.ranks.line; });
  summary.median_rank = bootstrap.of_median(ranks);
  summary.misses = std::ranges::count(ranks, missed);
  summary.exam = bootstrap.of_mean(each([](const Outcome& o) { return 100 * o.exam; }));
  summary.seconds = mean(each([](const Outcome& o) { return o.seconds; }));
  std::vector<std::pair<double, bool>> firsts;
  for (const BugResult* bug : bugs) {
    const Outcome& outcome = bug->outcomes[ranker];
    if (outcome.first_probability > 0)
      firsts.emplace_back(outcome.first_probability, outcome.ranks.line == 1);
  }
  summary.calibration = calibration_of(firsts);
  return summary;
}

RepairSummary summarise_repairs(const Bugs& bugs, const Bootstrap& bootstrap) {
  std::vector<double> verified;
  std::vector<double> on_fault;
  std::vector<double> experiments;
  std::vector<double> to_first_fix;
  for (const BugResult* bug : bugs) {
    const Repair repair = bug->repair.value_or(Repair());
    verified.push_back(repair.verified ? 100 : 0);
    experiments.push_back(repair.experiments);
    if (repair.verified) on_fault.push_back(repair.on_fault ? 100 : 0);
    if (repair.experiments_to_first_fix > 0)
      to_first_fix.push_back(repair.experiments_to_first_fix);
  }
  return {bootstrap.of_mean(verified),
          on_fault.empty() ? Estimate() : Bootstrap(on_fault.size()).of_mean(on_fault),
          median(experiments), median(to_first_fix), mean(to_first_fix)};
}

PaperSummary summarise_paper(const Bugs& bugs) {
  PaperSummary summary;
  const double weight = 1 / static_cast<double>(bugs.size());
  for (const BugResult* bug : bugs) {
    const PaperMeasures& paper = *bug->paper;
    const auto nodes = static_cast<double>(paper.nodes);
    summary.nodes += weight * nodes;
    summary.learning_seconds += weight * paper.learning_seconds;
    summary.rank_cp_seconds += weight * paper.rank_cp_seconds;
    summary.tarantula_seconds += weight * paper.tarantula_seconds;
    for (std::size_t i = 0; i < paper_techniques.size(); ++i) {
      // Equation 3. A range leaves out its upper end: "less than 1% of the code".
      const double score = 100 * paper.*paper_techniques[i].nodes_examined / nodes;
      const auto* range = std::upper_bound(score_ranges.begin(), score_ranges.end() - 1, score);
      summary.shares[i][range - score_ranges.begin()] += 100 * weight;
    }
  }
  return summary;
}

Summary summarise_group(const std::string& group, const Bugs& bugs, std::size_t rankers) {
  Summary summary{.group = group, .bugs = bugs.size()};
  if (bugs.empty()) return summary;
  for (const BugResult* bug : bugs) {
    summary.run_seconds += bug->run_seconds / static_cast<double>(bugs.size());
  }
  const Bootstrap bootstrap(bugs.size());
  for (std::size_t ranker = 0; ranker < rankers; ++ranker) {
    summary.rankers.push_back(summarise_ranker(bugs, ranker, bootstrap));
  }
  if (bugs.front()->paper) summary.paper = summarise_paper(bugs);
  if (std::ranges::any_of(bugs, [](const BugResult* bug) { return bug->repair.has_value(); }))
    summary.repair = summarise_repairs(bugs, bootstrap);
  return summary;
}

}  // namespace

Calibration calibration_of(const std::vector<std::pair<double, bool>>& firsts) {
  Calibration calibration;
  const std::size_t count = calibration.bands.size();
  for (std::size_t band = 0; band < count; ++band) {
    std::vector<double> stated;
    std::vector<double> right;
    for (const auto& [probability, is_faulty] : firsts) {
      if (std::min<std::size_t>(probability * count, count - 1) != band) continue;
      stated.push_back(100 * probability);
      right.push_back(is_faulty ? 100 : 0);
    }
    if (stated.empty()) continue;
    calibration.bands[band] = {stated.size(), mean(stated), Bootstrap(right.size()).of_mean(right)};
    calibration.error += std::abs(mean(stated) - mean(right)) / 100 * stated.size() / firsts.size();
  }
  return calibration;
}

Summaries summarise(const Evaluation& evaluation) {
  Bugs all;
  std::map<std::string, Bugs> groups;
  for (const BugResult& bug : evaluation.bugs) {
    if (!bug.left_out.empty()) continue;
    all.push_back(&bug);
    if (!bug.group.empty()) groups[bug.group].push_back(&bug);
  }
  Summaries summaries{.all = summarise_group("", all, evaluation.rankers.size())};
  for (const auto& [name, bugs] : groups) {
    summaries.groups.push_back(summarise_group(name, bugs, evaluation.rankers.size()));
  }
  return summaries;
}

}  // namespace culprit::evaluation
