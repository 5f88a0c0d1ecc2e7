// What each kind of evidence says about each line, as numbers and as sentences.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "analysis/ppdg/decoder.h"

namespace culprit {

/// diagnosis/fusion.cpp names each signal's kind and gives its weight.
enum class Signal {
  line_spectrum,
  failing_share,
  in_every_failure,
  necessary_gain,
  sufficient,
  peak,
  function_spectrum,
  state_gain,
  configuration_gain,
  rank_cp,
  early_surprise,
  flow_read_gain,
  flow_write_gain,
  caller_gain,
  value_gain,
  out_of_range,
  used_by_surprise,
  follows_surprise,
  beside_surprise,
  function_surprise,
  in_slice,
  near_failure,
  at_failure,
  recency,
  after_failure,
  branch_not_taken,
  stopped_here,
  on_stack,
  function_on_stack,
  in_message,
  named_by_test,
  is_condition,
  is_equality,
  fills_in,
  is_step,
  is_declaration,
  is_ordering,
  is_compound,
  is_jump,
  is_return,
  is_call,
  has_constant,
  has_arithmetic,
  complexity,
  executions,
  // Those of experiments mean something only where the first is above zero.
  experiments,
  inert,
  no_effect,
  fatal,
  progress,
  switches_off,
  curing_share,
  edit_cures,
  best_edit,
  harmless_edit,
  fixed,
  fix_support,
  forcing_cures,
  one_flip_cures,
  one_change_cures,
  changed,
  departs,
  leads_to_departure,
  last = leads_to_departure
};

inline constexpr std::size_t signal_count = static_cast<std::size_t>(Signal::last) + 1;

/// Scores are added up and exponentiated, so a spectrum's score enters as its logarithm.
inline double log_score(double score) { return std::log(score + 0.01); }

/// How much better one fact separates failing from passing tests than another does.
inline double gain(double score, double over) {
  return std::max(0.0, log_score(score) - log_score(over));
}

class SignalTable {
 public:
  using Row = std::array<float, signal_count>;
  /// Written out only for the few lines that are explained.
  using Remark = std::function<std::string()>;

  explicit SignalTable(std::size_t line_count) : rows_(line_count), remarks_(line_count) {}

  void set(LineId line, Signal signal, double value) { cell(line, signal) = value; }
  void add(LineId line, Signal signal, double value) { cell(line, signal) += value; }

  /// Keeps the largest value, and the remark that goes with it.
  void raise(LineId line, Signal signal, double value, Remark remark = {}) {
    if (value <= cell(line, signal)) return;
    cell(line, signal) = value;
    if (remark) say(line, signal, std::move(remark), true);
  }

  void say(LineId line, Signal signal, Remark remark, bool replace = false) {
    auto& remarks = remarks_[line];
    const auto known = std::ranges::find(remarks, signal, &std::pair<Signal, Remark>::first);
    if (known == remarks.end()) {
      remarks.emplace_back(signal, std::move(remark));
    } else if (replace) {
      known->second = std::move(remark);
    }
  }

  const Row& row(LineId line) const { return rows_[line]; }
  const std::vector<std::pair<Signal, Remark>>& remarks(LineId line) const {
    return remarks_[line];
  }

 private:
  float& cell(LineId line, Signal signal) { return rows_[line][static_cast<std::size_t>(signal)]; }

  std::vector<Row> rows_;
  std::vector<std::vector<std::pair<Signal, Remark>>> remarks_;
};

}  // namespace culprit
