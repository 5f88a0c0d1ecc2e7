#include "analysis/diagnosis/fusion.h"

#include <algorithm>

#include "analysis/evidence/kinds.h"

namespace culprit {
namespace {

using enum Signal;
using Weights = std::initializer_list<std::pair<Signal, double>>;

/// A cause is recent, and comes before its effect.
const Weights weights_of_time = {{changed, 9}, {leads_to_departure, 2}, {after_failure, -2}};

/// For a model that was trained without experiments.
const Weights weights_of_experiments = {
    {inert, -0.5},          {no_effect, -0.7},    {fatal, -0.5},
    {progress, 0.4},        {curing_share, 0.5},  {edit_cures, 0.6},
    {best_edit, 1.8},       {harmless_edit, 0.6}, {fixed, 2},
    {fix_support, 0.2},     {forcing_cures, 0.7}, {one_flip_cures, 0.9},
    {one_change_cures, 0.5}};

double weighted_sum(Weights weights, const SignalRow& signals) {
  double sum = 0;
  for (const auto& [signal, weight] : weights) {
    if (const float value = signals[index_of(signal)]; !std::isnan(value)) sum += weight * value;
  }
  return sum;
}

}  // namespace

std::vector<std::string_view> evidence_kinds() {
  std::vector<std::string_view> names(kinds_of_evidence.size());
  std::ranges::transform(kinds_of_evidence, names.begin(), &KindOfEvidence::name);
  names.push_back(grouping_kind);
  return names;
}

std::vector<std::string_view> signal_names() {
  return {all_signal_names.begin(), all_signal_names.end()};
}

double log_prior_from_time(const SignalRow& signals) {
  return weighted_sum(weights_of_time, signals);
}

Fusion::Fusion(const Inquiry& inquiry, const tpp::Model& model,
               const std::vector<std::string>& without)
    : lines_(inquiry.lines),
      knows_experiments_(std::ranges::count(model.attributes,
                                            all_signal_names[index_of(edit_cures)],
                                            &tpp::Attribute::name) > 0),
      table_(gather_signals(inquiry, without)),
      suspects_(describe(inquiry, table_, [&](const SignalRow& row) { return log_prior(row); })),
      localisation_(model, suspects_, all_signal_names),
      places_(inquiry.decoder.lines.size()) {
  for (std::size_t i = 0; i < lines_.size(); ++i) places_[lines_[i]] = i;
}

double Fusion::log_prior(const SignalRow& signals) const {
  return log_prior_from_time(signals) +
         (knows_experiments_ ? 0 : weighted_sum(weights_of_experiments, signals));
}

double Fusion::loss_with(LineId line, const SignalRow& signals) const {
  return score(line) - localisation_.score(places_[line], signals, log_prior(signals));
}

double Fusion::worth(LineId line, EvidenceKind kind) const {
  SignalRow without = table_.row(line);
  forget(without, kind);
  return loss_with(line, without);
}

std::vector<Weighing> Fusion::weighings(LineId line) const {
  constexpr std::size_t most = 3;
  constexpr double least_factor = 1.5;
  constexpr std::size_t most_compared = 64;
  const std::size_t compared = std::min(most_compared, lines_.size());
  while (mean_worths_.size() < kinds_of_evidence.size()) {
    const EvidenceKind kind = kinds_of_evidence[mean_worths_.size()].kind;
    double& mean = mean_worths_.emplace_back();
    for (std::size_t i = 0; i < compared; ++i)
      mean += worth(lines_[i * lines_.size() / compared], kind) / static_cast<double>(compared);
  }

  std::vector<Weighing> weighings;
  for (std::size_t i = 0; i < kinds_of_evidence.size(); ++i) {
    const KindOfEvidence& kind = kinds_of_evidence[i];
    const double factor = std::exp(worth(line, kind.kind) - mean_worths_[i]);
    if (std::max(factor, 1 / factor) >= least_factor)
      weighings.push_back({std::string(kind.name), std::string(kind.label), factor});
  }
  std::ranges::stable_sort(weighings, std::greater(),
                           [](const Weighing& each) { return std::abs(std::log(each.factor)); });
  weighings.resize(std::min(weighings.size(), most));
  return weighings;
}

Fusion::Remarks Fusion::remarks(LineId line) const {
  constexpr std::size_t most = 3;
  constexpr double least_effect = 0.08;
  // Where a test crashed, or that a value wrapped around, is worth knowing whatever its weight.
  constexpr double least_weight = 0.25;
  constexpr std::array direct = {stopped_here, on_stack, one_flip_cures,    in_message,
                                 changed,      departs,  leads_to_departure};
  const SignalRow& row = table_.row(line);
  std::vector<std::pair<double, const std::pair<Signal, SignalTable::Remark>*>> weighed;
  for (const auto& remark : table_.remarks(line)) {
    const std::size_t index = index_of(remark.first);
    // The edit that is a fix is also the best edit.
    if (remark.first == best_edit && row[index_of(fixed)] > 0) continue;
    SignalRow without = row;
    without[index] = 0;
    // A model spreads the weight of an experiment over many signals, and only some have words.
    SignalRow alone{};
    alone[index] = row[index];
    const double effect = std::max({std::abs(loss_with(line, without)), least_weight * row[index],
                                    weighted_sum(weights_of_experiments, alone)});
    if (effect >= least_effect) weighed.emplace_back(effect, &remark);
  }
  std::ranges::stable_sort(weighed, std::greater(), [](const auto& each) { return each.first; });
  weighed.resize(std::min(weighed.size(), most));
  Remarks remarks{.leads =
                      !weighed.empty() && std::ranges::count(direct, weighed[0].second->first) > 0};
  for (const auto& [effect, remark] : weighed) remarks.sentences.push_back(remark->second());
  return remarks;
}

}  // namespace culprit
