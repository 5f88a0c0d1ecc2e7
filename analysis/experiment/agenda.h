// The experiments that could be made, in order of promise.
#pragma once

#include <deque>
#include <unordered_set>

#include "analysis/experiment/suite.h"
#include "analysis/tpp/correction.h"

namespace culprit::experiment {

struct LineState {
  double weight = 0;  ///< In proportion to how likely it is to be faulty, but less extreme.
  double first_probability = 0;
  double cost = 0;  ///< Of a run that comes to it; 0 until that is known.
  WantedLine::Breadth asked = WantedLine::Breadth::none;
  /// The kinds of forcing that have cured a test here.
  std::set<ChangeKind> leads;
};

struct Idea {
  Proposal proposal;
  LineState* line = nullptr;
  double prior = 0;  ///< That it is the right change, if its line is the faulty one.
  /// Bit 0 for the change in all executions, and the others for Window's.
  std::uint64_t done = 0;
  std::uint32_t windows = 0;
  /// It is a checkpoint or a canary, and so is part of every round.
  bool serves_oracle = false;
};

/// Whether it forces a condition to be true, or to be false.
inline bool fixes_outcome(const Change& change) {
  return change.kind == ChangeKind::forced_branch && (change.to == "true" || change.to == "false");
}

struct Experiment {
  Idea* idea = nullptr;
  std::uint32_t window = 0;  ///< 0 for all executions.
  double value = 0;

  bool is_done() const { return (idea->done >> window & 1) != 0; }
  void finish() const { idea->done |= std::uint64_t{1} << window; }
};

/// The first and last execution of the n-th choice among so many; absent if there is no such
/// choice.
std::optional<std::pair<std::uint32_t, std::uint32_t>> window_of(std::uint32_t number,
                                                                 std::uint32_t executions);

class Agenda {
 public:
  /// Without a corrector, all edits of a line are alike.
  Agenda(const Suite& suite, Corrector* corrector) : suite_(suite), corrector_(corrector) {}

  void weigh(const Diagnosis& diagnosis);

  /// By file, the lines for which more changes are to be proposed in a round, and how widely.
  std::map<SourceLine, WantedLine::Breadth> wishes(std::size_t round, double least_value) const;
  WantedFile request_for(const std::string& file,
                         const std::map<SourceLine, WantedLine::Breadth>& wishes);
  void add(std::vector<Proposal> proposals);

  /// The most promising that are not done, best first.
  std::vector<Experiment> next(std::size_t most, double least_value);

  LineState& line(const SourceLine& place) { return lines_.at(place); }

 private:
  const Suite& suite_;
  Corrector* corrector_;
  std::map<SourceLine, LineState> lines_;
  std::deque<Idea> ideas_;
  std::unordered_set<std::uint64_t> known_;
};

}  // namespace culprit::experiment
