// Combines all kinds of evidence into one score for each line.
#pragma once

#include <string>
#include <vector>

#include "analysis/diagnosis/description.h"
#include "analysis/diagnosis/diagnosis.h"

namespace culprit {

/// Dividing failures by cause is a kind of evidence that has no signal.
inline constexpr std::string_view grouping_kind = "groups";

/// A line's odds before a model has had its say, from what sets of bugs are too few to teach.
double log_prior_from_time(const SignalRow& signals);

/// A line's probability goes with the exponential of its score. Refers to the inquiry and the
/// model.
class Fusion {
 public:
  /// `without` names kinds of evidence to leave out.
  Fusion(const Inquiry& inquiry, const tpp::Model& model, const std::vector<std::string>& without);

  double score(LineId line) const { return localisation_.score(places_[line]); }
  const SignalRow& signals(LineId line) const { return table_.row(line); }

  /// The kinds of evidence that move the line's odds most, for or against.
  std::vector<Weighing> weighings(LineId line) const;

  struct Remarks {
    std::vector<std::string> sentences;
    bool leads = false;  ///< The first is a direct reason, such as a crash here or a recent change.
  };
  /// What the signals that weigh most have to say.
  Remarks remarks(LineId line) const;

 private:
  double log_prior(const SignalRow& signals) const;
  /// How much lower the line's score would be with these signals.
  double loss_with(LineId line, const SignalRow& signals) const;
  double worth(LineId line, EvidenceKind kind) const;

  const std::vector<LineId>& lines_;
  bool knows_experiments_;
  SignalTable table_;
  tpp::Suspects suspects_;
  tpp::Localisation localisation_;
  std::vector<std::size_t> places_;  ///< By line, among the suspects.
  /// By kind of evidence, its mean worth for a line. Worked out on first use.
  mutable std::vector<double> mean_worths_;
};

}  // namespace culprit
