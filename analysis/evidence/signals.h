// What each kind of evidence says about each line, as numbers and as sentences.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "analysis/evidence/signal_list.h"
#include "analysis/ppdg/decoder.h"

namespace culprit {

/// Odds are products, so a spectrum's score enters as its logarithm.
inline double log_score(double score) { return std::log(score + 0.01); }

/// How much better one fact separates failing from passing tests than another does.
inline double gain(double score, double over) {
  return std::max(0.0, log_score(score) - log_score(over));
}

/// A line's signals. NaN stands for what is unknown.
using SignalRow = std::array<float, signal_count>;

inline void forget(SignalRow& row, EvidenceKind kind) {
  for (std::size_t i = 0; i < signal_count; ++i) {
    if (signal_kinds[i] == kind) row[i] = NAN;
  }
}

class SignalTable {
 public:
  /// Written out only for the few lines that are explained.
  using Remark = std::function<std::string()>;

  explicit SignalTable(std::size_t line_count) : rows_(line_count), remarks_(line_count) {}

  double get(LineId line, Signal signal) const { return rows_[line][index_of(signal)]; }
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

  SignalRow& row(LineId line) { return rows_[line]; }
  const SignalRow& row(LineId line) const { return rows_[line]; }
  const std::vector<std::pair<Signal, Remark>>& remarks(LineId line) const {
    return remarks_[line];
  }

 private:
  float& cell(LineId line, Signal signal) { return rows_[line][index_of(signal)]; }

  std::vector<SignalRow> rows_;
  std::vector<std::vector<std::pair<Signal, Remark>>> remarks_;
};

}  // namespace culprit
