// The results as tables of plain text.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/evaluation/report.h"
#include "analysis/evaluation/summary.h"
#include "analysis/support/text.h"
#include "analysis/support/words.h"

namespace culprit::evaluation {
namespace {

using Row = std::vector<std::string>;

/// The first `names` columns are aligned left, and the figures after them right.
std::string table(const std::string& title, const std::vector<Row>& rows, std::size_t names = 1) {
  if (rows.size() < 2) return "";
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text = title + "\n";
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += i < names ? fmt::format("  {:<{}}", printable(row[i]), widths[i])
                        : fmt::format("  {:>{}}", row[i], widths[i]);
    }
    text += fmt::format("  {}\n", trim(line));
  }
  return text + "\n";
}

std::string rank_text(double rank) {
  if (rank == missed) return "miss";
  return fmt::format("{:.{}f}", rank, rank == std::floor(rank) ? 0 : 1);
}

std::string fixed(double value, int decimals) { return fmt::format("{:.{}f}", value, decimals); }

Row figure_headings(Row row) {
  for (const int cutoff : line_cutoffs) row.push_back(fmt::format("Top-{}", cutoff));
  row.insert(row.end(), {"Median", "EXAM"});
  for (const int cutoff : function_cutoffs) row.push_back(fmt::format("Fn Top-{}", cutoff));
  row.insert(row.end(), {"Misses", "Seconds"});
  return row;
}

Row figures(Row row, const RankerSummary& summary) {
  for (const Estimate& top : summary.top) row.push_back(fixed(top.value, 1));
  row.insert(row.end(), {rank_text(summary.median_rank.value), fixed(summary.exam.value, 1)});
  for (const Estimate& top : summary.function_top) row.push_back(fixed(top.value, 1));
  row.insert(row.end(), {std::to_string(summary.misses), fixed(summary.seconds, 3)});
  return row;
}

Row intervals(const std::string& name, const RankerSummary& summary) {
  const auto span = [](const Estimate& estimate, int decimals) {
    return fixed(estimate.low, decimals) + "-" + fixed(estimate.high, decimals);
  };
  Row row = {name};
  for (const Estimate& top : summary.top) row.push_back(span(top, 0));
  row.push_back(rank_text(summary.median_rank.low) + "-" + rank_text(summary.median_rank.high));
  row.push_back(span(summary.exam, 1));
  for (const Estimate& top : summary.function_top) row.push_back(span(top, 0));
  return row;
}

std::string bug_table(const Evaluation& evaluation) {
  std::vector<Row> rows = {{"Bug", "Passing", "Failing", "Lines", "Run s"}};
  rows[0].insert(rows[0].end(), evaluation.rankers.begin(), evaluation.rankers.end());
  for (const BugResult& bug : evaluation.bugs) {
    if (!bug.left_out.empty()) continue;
    Row& row = rows.emplace_back(
        Row{bug.name, std::to_string(bug.passing_tests), std::to_string(bug.failing_tests),
            std::to_string(bug.executable_lines), fixed(bug.run_seconds, 1)});
    for (const Outcome& outcome : bug.outcomes) {
      const Ranks& ranks = outcome.ranks;
      row.push_back(fmt::format("{} ({})", rank_text(ranks.line), rank_text(ranks.function)));
    }
  }
  return table("The rank of each bug's first faulty line (and function)", rows);
}

std::string left_out_table(const Evaluation& evaluation) {
  std::vector<Row> rows = {{"Bug", "Reason"}};
  for (const BugResult& bug : evaluation.bugs) {
    if (!bug.left_out.empty()) rows.push_back({bug.name, std::string(line_of(bug.left_out, 1))});
  }
  return table("Left out", rows, 2);
}

std::string group_table(const Evaluation& evaluation, const std::vector<Summary>& groups) {
  std::vector<Row> rows = {figure_headings({"Group", "Method", "Bugs"})};
  for (const Summary& group : groups) {
    for (std::size_t i = 0; i < group.rankers.size(); ++i) {
      rows.push_back(figures({group.group, evaluation.rankers[i], std::to_string(group.bugs)},
                             group.rankers[i]));
    }
  }
  return table("By group", rows, 2);
}

std::string sum_tables(const Evaluation& evaluation, const Summary& all) {
  std::vector<Row> values = {figure_headings({"Method"})};
  std::vector<Row> spans = {{values[0].begin(), values[0].end() - 2}};
  for (std::size_t i = 0; i < all.rankers.size(); ++i) {
    values.push_back(figures({evaluation.rankers[i]}, all.rankers[i]));
    spans.push_back(intervals(evaluation.rankers[i], all.rankers[i]));
  }
  return table("In sum (Top-N and EXAM in %; seconds to rank one bug)", values) +
         table("95% bootstrap intervals", spans);
}

std::string calibration_table(const Evaluation& evaluation, const Summary& all) {
  std::vector<Row> rows = {{"Method", "Error", "0-20%", "20-40%", "40-60%", "60-80%", "80-100%"}};
  for (std::size_t i = 0; i < all.rankers.size(); ++i) {
    const auto& [bands, error] = all.rankers[i].calibration;
    if (std::ranges::all_of(bands, [](const Band& band) { return band.bugs == 0; })) continue;
    Row& row = rows.emplace_back(Row{evaluation.rankers[i], fixed(error, 3)});
    for (const auto& [bugs, stated, right] : bands)
      row.push_back(bugs == 0 ? "-" : fmt::format("{:.0f}% of {}", right.value, bugs));
  }
  return table("How often the first suspect is faulty, by its probability", rows);
}

std::string repair_table(const RepairSummary& repair) {
  const auto share = [](const Estimate& estimate) {
    return fmt::format("{:.1f}% ({:.0f}-{:.0f})", estimate.value, estimate.low, estimate.high);
  };
  return table("Fixes",
               {{"Bugs with a verified fix", share(repair.verified)},
                {"Of those, the first is on a faulty line", share(repair.on_fault)},
                {"Experiments, median", fixed(repair.experiments, 0)},
                {"Experiments to the first fix, median", fixed(repair.median_to_first_fix, 0)},
                {"Experiments to the first fix, mean", fixed(repair.mean_to_first_fix, 0)}});
}

std::string paper_bug_table(const Evaluation& evaluation) {
  std::vector<Row> rows = {{"Bug", "Crashing", "Learning s", "PPDG size"}};
  for (const PaperTechnique& technique : paper_techniques) rows[0].emplace_back(technique.name);
  for (const BugResult& bug : evaluation.bugs) {
    if (!bug.paper) continue;
    Row& row = rows.emplace_back(Row{bug.name, std::to_string(bug.crashing_tests),
                                     fixed(bug.paper->learning_seconds, 3),
                                     std::to_string(bug.paper->nodes)});
    for (const PaperTechnique& technique : paper_techniques) {
      row.push_back(rank_text((*bug.paper).*technique.nodes_examined));
    }
  }
  return table("Nodes examined for each bug (the paper's table 5)", rows);
}

std::string paper_time_table(const Summaries& summaries) {
  std::vector<Row> rows = {
      {"Group", "Bugs", "PPDG size", "Run", "Learning", "RankCP", "Tarantula"}};
  const auto add = [&](const std::string& name, const Summary& summary) {
    const PaperSummary& paper = *summary.paper;
    rows.push_back({name, std::to_string(summary.bugs), fixed(paper.nodes, 0),
                    fixed(summary.run_seconds, 1), fixed(paper.learning_seconds, 4),
                    fixed(paper.rank_cp_seconds, 6), fixed(paper.tarantula_seconds, 6)});
  };
  for (const Summary& group : summaries.groups) add(group.group, group);
  add("All", summaries.all);
  return table("Mean seconds (the paper's table 4)", rows);
}

std::string paper_score_table(const PaperSummary& paper) {
  std::vector<Row> rows = {{"Score"}};
  for (const PaperTechnique& technique : paper_techniques) rows[0].emplace_back(technique.name);
  for (std::size_t i = 0; i < score_ranges.size(); ++i) {
    Row& row = rows.emplace_back();
    row.push_back(fmt::format("{}-{}%", i == 0 ? 0 : score_ranges[i - 1], score_ranges[i]));
    for (const auto& shares : paper.shares) row.push_back(fixed(shares[i], 2));
  }
  return table("Bugs in %, by the share of the PPDG examined (the paper's table 3)", rows);
}

}  // namespace

std::string report_as_text(const Evaluation& evaluation, bool brief) {
  const Summaries summaries = summarise(evaluation);
  const Summary& all = summaries.all;
  std::string text;
  if (!brief) {
    if (!evaluation.rankers.empty()) text += bug_table(evaluation);
    text += paper_bug_table(evaluation) + left_out_table(evaluation);
    if (summaries.groups.size() > 1) text += group_table(evaluation, summaries.groups);
  }
  if (all.paper) text += paper_time_table(summaries) + paper_score_table(*all.paper);
  if (all.repair) text += repair_table(*all.repair);
  text += calibration_table(evaluation, all) + sum_tables(evaluation, all);
  text += fmt::format("{} scored, {} left out.", counted(all.bugs, "bug"),
                      evaluation.bugs.size() - all.bugs);
  if (all.bugs > 0)
    text += fmt::format(" Building and testing one took {:.1f} s.", all.run_seconds);
  return text + "\n";
}

}  // namespace culprit::evaluation
