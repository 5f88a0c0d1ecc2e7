// The figures of many bugs together.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "analysis/evaluation/evaluate.h"
#include "analysis/evaluation/statistics.h"

namespace culprit::evaluation {

inline constexpr std::array<int, 4> line_cutoffs = {1, 3, 5, 10};
inline constexpr std::array<int, 2> function_cutoffs = {1, 5};

/// The bugs whose first suspect has a probability in one fifth of the range. Both are in percent.
struct Band {
  std::size_t bugs = 0;
  double stated = 0;
  Estimate right;
};

struct Calibration {
  std::array<Band, 5> bands;
  double error = 0;  ///< The mean gap between stated and right, from 0 to 1.
};

/// From the probability of each bug's first suspect, and whether that is faulty.
Calibration calibration_of(const std::vector<std::pair<double, bool>>& firsts);

/// Shares are in percent.
struct RankerSummary {
  std::array<Estimate, line_cutoffs.size()> top;
  Estimate median_rank;
  Estimate exam;
  std::array<Estimate, function_cutoffs.size()> function_top;
  std::size_t misses = 0;
  Calibration calibration;  ///< Empty for the methods that have no probabilities of their own.
  double seconds = 0;       ///< The mean for a bug.
};

/// The upper ends of the ranges in the paper's table 3, in percent of the PPDG.
inline constexpr std::array<int, 11> score_ranges = {1, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100};

struct PaperTechnique {
  const char* name;
  double PaperMeasures::* nodes_examined;
};

inline constexpr std::array<PaperTechnique, 6> paper_techniques = {
    {{"rankcp_best", &PaperMeasures::best},
     {"rankcp_worst", &PaperMeasures::worst},
     {"rankcp_median", &PaperMeasures::median},
     {"tarantula", &PaperMeasures::tarantula},
     {"tarantula_worst_tie", &PaperMeasures::tarantula_worst_tie},
     {"fused", &PaperMeasures::fused}}};

/// Means over the bugs.
struct PaperSummary {
  /// For each technique, the percentage of bugs in each range.
  std::array<std::array<double, score_ranges.size()>, paper_techniques.size()> shares{};
  double nodes = 0;
  double learning_seconds = 0;
  double rank_cp_seconds = 0;
  double tarantula_seconds = 0;
};

struct RepairSummary {
  Estimate verified;       ///< In percent of all bugs.
  Estimate on_fault;       ///< In percent of those with a verified fix.
  double experiments = 0;  ///< The median.
  /// Over the bugs that have a fix.
  double median_to_first_fix = 0;
  double mean_to_first_fix = 0;
};

struct Summary {
  std::string group;
  std::size_t bugs = 0;    ///< Those that are scored.
  double run_seconds = 0;  ///< The mean for a bug.
  std::vector<RankerSummary> rankers;
  std::optional<PaperSummary> paper;
  std::optional<RepairSummary> repair;
};

struct Summaries {
  Summary all;
  std::vector<Summary> groups;  ///< Sorted by name.
};

Summaries summarise(const Evaluation& evaluation);

}  // namespace culprit::evaluation
