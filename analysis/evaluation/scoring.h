// Where a bug's first faulty line, and its first faulty function, come in a ranking.
#pragma once

#include <limits>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "analysis/diagnosis/diagnosis.h"
#include "analysis/program/unit.h"

namespace culprit::evaluation {

/// The rank of a fault that is not listed.
inline constexpr double missed = std::numeric_limits<double>::infinity();

struct Scored {
  double score = 0;
  bool faulty = false;
};

struct TiedRank {
  double expected = missed;  ///< If ties are in random order.
  double worst = missed;     ///< If the faulty come last among their ties.
};

/// The place of the first faulty entry when the highest score comes first.
TiedRank rank_by_score(std::span<const Scored> entries);

struct Ranks {
  double line = missed;
  double function = missed;
};

/// Knows which lines and functions of a program are faulty.
class Scorer {
 public:
  Scorer(const Program& program, std::vector<SourceLine> faults);

  /// The lines of product code on which a statement or condition starts.
  std::size_t executable_lines() const { return functions_by_line_.size(); }

  /// Which of the listed places stand for faults. A faulty line stands for itself, or if it is not
  /// listed, the innermost listed statement that spans it does.
  std::vector<bool> faulty_among(const std::vector<const Location*>& listed) const;
  std::vector<bool> faulty_among(const std::vector<Suspect>& suspects) const;

  /// In the order of the diagnosis.
  Ranks as_listed(const Diagnosis& diagnosis) const;
  /// With one score for each suspect, and ties in random order. A function has its best line's.
  Ranks by_scores(const std::vector<Suspect>& suspects, const std::vector<double>& scores) const;

 private:
  using FunctionPlace = std::pair<std::string_view, Position>;

  std::vector<SourceLine> faults_;
  /// For each fault, the first lines of the statements that span it.
  std::vector<std::set<std::uint32_t>> enclosing_lines_;
  std::map<std::pair<std::string_view, std::uint32_t>, std::set<FunctionPlace>> functions_by_line_;
  std::set<FunctionPlace> faulty_functions_;
};

}  // namespace culprit::evaluation
