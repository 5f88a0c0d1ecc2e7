// The results as JSON. The rank of a miss is infinite, which is written as null.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "analysis/evaluation/report.h"
#include "analysis/evaluation/summary.h"

namespace culprit::evaluation {
namespace {

using Json = nlohmann::ordered_json;

Json estimate_json(const Estimate& estimate) {
  return {{"value", estimate.value}, {"low", estimate.low}, {"high", estimate.high}};
}

Json ranker_json(const RankerSummary& summary) {
  Json json;
  for (std::size_t i = 0; i < line_cutoffs.size(); ++i) {
    json[fmt::format("top{}", line_cutoffs[i])] = estimate_json(summary.top[i]);
  }
  json["median_rank"] = estimate_json(summary.median_rank);
  json["exam"] = estimate_json(summary.exam);
  for (std::size_t i = 0; i < function_cutoffs.size(); ++i) {
    json[fmt::format("function_top{}", function_cutoffs[i])] =
        estimate_json(summary.function_top[i]);
  }
  json["misses"] = summary.misses;
  json["seconds"] = summary.seconds;
  for (const auto& [bugs, stated, right] : summary.calibration.bands) {
    if (bugs == 0) continue;
    json["calibration_error"] = summary.calibration.error;
    json["reliability"].push_back(
        {{"bugs", bugs}, {"stated", stated}, {"right", estimate_json(right)}});
  }
  return json;
}

Json paper_costs(const auto& paper) {
  return {{"nodes", paper.nodes},
          {"learning_seconds", paper.learning_seconds},
          {"rankcp_seconds", paper.rank_cp_seconds},
          {"tarantula_seconds", paper.tarantula_seconds}};
}

Json summary_json(const Summary& summary, const std::vector<std::string>& rankers) {
  Json json = {
      {"bugs", summary.bugs}, {"run_seconds", summary.run_seconds}, {"methods", Json::object()}};
  for (std::size_t i = 0; i < summary.rankers.size(); ++i) {
    json["methods"][rankers[i]] = ranker_json(summary.rankers[i]);
  }
  if (const auto& repair = summary.repair) {
    json["fixes"] = {{"verified", estimate_json(repair->verified)},
                     {"first_on_fault", estimate_json(repair->on_fault)},
                     {"median_experiments", repair->experiments},
                     {"median_experiments_to_first_fix", repair->median_to_first_fix},
                     {"mean_experiments_to_first_fix", repair->mean_to_first_fix}};
  }
  if (!summary.paper) return json;
  Json& paper = json["paper"] = paper_costs(*summary.paper);
  paper["score_ranges"] = score_ranges;
  for (std::size_t i = 0; i < paper_techniques.size(); ++i) {
    paper[paper_techniques[i].name] = summary.paper->shares[i];
  }
  return json;
}

Json bug_json(const BugResult& bug, const std::vector<std::string>& rankers) {
  Json json = {{"name", bug.name},
               {"group", bug.group},
               {"passing_tests", bug.passing_tests},
               {"failing_tests", bug.failing_tests},
               {"crashing_tests", bug.crashing_tests},
               {"executable_lines", bug.executable_lines},
               {"run_seconds", bug.run_seconds},
               {"methods", Json::object()}};
  for (std::size_t i = 0; i < rankers.size(); ++i) {
    const auto& [ranks, exam, first_probability, seconds] = bug.outcomes[i];
    json["methods"][rankers[i]] = {{"rank", ranks.line},
                                   {"function_rank", ranks.function},
                                   {"exam", 100 * exam},
                                   {"seconds", seconds}};
    if (first_probability > 0) json["methods"][rankers[i]]["first_probability"] = first_probability;
  }
  if (const auto& repair = bug.repair) {
    json["fixes"] = {{"verified", repair->verified},
                     {"first_on_fault", repair->on_fault},
                     {"experiments", repair->experiments},
                     {"experiments_to_first_fix", repair->experiments_to_first_fix}};
  }
  if (!bug.paper) return json;
  Json& paper = json["paper"] = paper_costs(*bug.paper);
  for (const auto& [name, nodes_examined] : paper_techniques)
    paper[name] = (*bug.paper).*nodes_examined;
  return json;
}

}  // namespace

std::string report_as_json(const Evaluation& evaluation) {
  const Summaries summaries = summarise(evaluation);
  Json json = {{"summary", summary_json(summaries.all, evaluation.rankers)},
               {"groups", Json::object()},
               {"bugs", Json::array()},
               {"left_out", Json::array()}};
  for (const Summary& group : summaries.groups) {
    json["groups"][group.group] = summary_json(group, evaluation.rankers);
  }
  for (const BugResult& bug : evaluation.bugs) {
    if (bug.left_out.empty()) {
      json["bugs"].push_back(bug_json(bug, evaluation.rankers));
    } else {
      json["left_out"].push_back(
          {{"name", bug.name}, {"group", bug.group}, {"reason", bug.left_out}});
    }
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace culprit::evaluation
