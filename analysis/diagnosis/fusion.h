// Combines all kinds of evidence into one score for each line.
#pragma once

#include <string>
#include <vector>

#include "analysis/evidence/inquiry.h"
#include "analysis/evidence/signals.h"

namespace culprit {

/// Dividing failures by cause is a kind of evidence that has no signal.
inline constexpr std::string_view grouping_kind = "groups";

/// A weighted sum of signals, such that a line's probability goes with the exponential of it.
class Fusion {
 public:
  /// `without` names kinds of evidence to leave out. Throws Error on an unknown name.
  Fusion(const Inquiry& inquiry, const std::vector<std::string>& without);

  double score(LineId line) const;
  const SignalTable::Row& signals(LineId line) const { return table_.row(line); }

  /// What the evidence that weighs most has to say, for or against.
  std::vector<std::string> remarks(LineId line) const;
  /// Whether the first of them is a direct reason, such as a crash here or a recent change.
  bool has_leading_remark(LineId line) const;

 private:
  std::vector<std::pair<Signal, SignalTable::Remark>> weightiest(LineId line) const;

  SignalTable table_;
};

}  // namespace culprit
