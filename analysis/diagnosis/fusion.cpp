#include "analysis/diagnosis/fusion.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/diagnosis/diagnosis.h"
#include "analysis/evidence/kinds.h"

namespace culprit {
namespace {

struct Kind {
  std::string_view name;
  void (*add)(const Inquiry&, SignalTable&);
};

constexpr std::array kinds = {Kind{"spectra", add_spectra}, Kind{"crossings", add_crossings},
                              Kind{"values", add_values},   Kind{"blame", add_blame},
                              Kind{"slice", add_slice},     Kind{"stack", add_stack},
                              Kind{"names", add_names},     Kind{"syntax", add_syntax},
                              Kind{"history", add_history}, Kind{"experiments", add_experiments}};

struct Weight {
  Signal signal;
  std::string_view name;
  double weight;
};

#define WEIGHT(name, weight) \
  Weight { Signal::name, #name, weight }

/// docs/accuracy.md says how these were fitted. The last three, of history, are set by hand.
// clang-format off
constexpr std::array weights = {
    WEIGHT(line_spectrum, 1.68),
    WEIGHT(failing_share, 0.16),
    WEIGHT(in_every_failure, 0.58),
    WEIGHT(necessary_gain, 0.19),
    WEIGHT(sufficient, 0.67),
    WEIGHT(peak, 0.47),
    WEIGHT(function_spectrum, -0.18),
    WEIGHT(state_gain, 0.37),
    WEIGHT(configuration_gain, 0.31),
    WEIGHT(rank_cp, 0.27),
    WEIGHT(early_surprise, 0.20),
    WEIGHT(flow_read_gain, 0.30),
    WEIGHT(flow_write_gain, 0.93),
    WEIGHT(caller_gain, 0.33),
    WEIGHT(value_gain, 0.10),
    WEIGHT(out_of_range, 0.25),
    WEIGHT(used_by_surprise, 0.25),
    WEIGHT(follows_surprise, -0.21),
    WEIGHT(beside_surprise, 0.65),
    WEIGHT(function_surprise, 0.49),
    WEIGHT(in_slice, 0.48),
    WEIGHT(near_failure, 0.66),
    WEIGHT(at_failure, 0.53),
    WEIGHT(recency, 1.00),
    WEIGHT(after_failure, -0.77),
    WEIGHT(branch_not_taken, 0.01),
    WEIGHT(stopped_here, 0.12),
    WEIGHT(on_stack, 0.36),
    WEIGHT(function_on_stack, 0.37),
    WEIGHT(in_message, -0.18),
    WEIGHT(named_by_test, 0.42),
    WEIGHT(is_condition, 0.16),
    WEIGHT(is_equality, 0.46),
    WEIGHT(fills_in, -0.24),
    WEIGHT(is_step, -0.27),
    WEIGHT(is_declaration, 0.44),
    WEIGHT(is_ordering, 0.36),
    WEIGHT(is_compound, 0.52),
    WEIGHT(is_jump, -0.32),
    WEIGHT(is_return, -0.76),
    WEIGHT(is_call, -0.49),
    WEIGHT(has_constant, -0.07),
    WEIGHT(has_arithmetic, 0.19),
    WEIGHT(complexity, 0.31),
    WEIGHT(executions, -0.15),
    WEIGHT(experiments, 0.00),
    WEIGHT(inert, -0.50),
    WEIGHT(no_effect, -0.70),
    WEIGHT(fatal, -0.50),
    WEIGHT(progress, 0.40),
    WEIGHT(switches_off, 0.00),
    WEIGHT(curing_share, 0.50),
    WEIGHT(edit_cures, 0.60),
    WEIGHT(best_edit, 1.80),
    WEIGHT(harmless_edit, 0.60),
    WEIGHT(fixed, 2.00),
    WEIGHT(fix_support, 0.20),
    WEIGHT(forcing_cures, 0.70),
    WEIGHT(one_flip_cures, 0.90),
    WEIGHT(one_change_cures, 0.50),
    WEIGHT(changed, 9.00),
    WEIGHT(departs, 0.00),
    WEIGHT(leads_to_departure, 2.00),
};
// clang-format on

#undef WEIGHT

static_assert([] {
  for (std::size_t i = 0; i < signal_count; ++i) {
    if (weights.at(i).signal != static_cast<Signal>(i)) return false;
  }
  return weights.size() == signal_count;
}());

}  // namespace

std::vector<std::string_view> evidence_kinds() {
  std::vector<std::string_view> names(kinds.size());
  std::ranges::transform(kinds, names.begin(), &Kind::name);
  names.push_back(grouping_kind);
  return names;
}

std::vector<std::string_view> signal_names() {
  std::vector<std::string_view> names(weights.size());
  std::ranges::transform(weights, names.begin(), &Weight::name);
  return names;
}

Fusion::Fusion(const Inquiry& inquiry, const std::vector<std::string>& without)
    : table_(inquiry.decoder.lines.size()) {
  for (const std::string& name : without) {
    if (std::ranges::count(evidence_kinds(), name) == 0) {
      throw Error("there is no kind of evidence named " + name,
                  fmt::format("Use one of {}.", fmt::join(evidence_kinds(), ", ")));
    }
  }
  for (const Kind& kind : kinds) {
    if (std::ranges::find(without, kind.name) == without.end()) kind.add(inquiry, table_);
  }
}

double Fusion::score(LineId line) const {
  double sum = 0;
  for (std::size_t i = 0; i < signal_count; ++i) sum += weights[i].weight * table_.row(line)[i];
  return sum;
}

std::vector<std::pair<Signal, SignalTable::Remark>> Fusion::weightiest(LineId line) const {
  constexpr std::size_t most = 3;
  constexpr double least_effect = 0.08;
  // Where a test crashed, or that a value wrapped around, is worth knowing whatever its weight.
  constexpr double least_weight = 0.25;
  auto remarks = table_.remarks(line);
  const auto effect = [&](const auto& remark) {
    const auto index = static_cast<std::size_t>(remark.first);
    return std::max(std::abs(weights[index].weight), least_weight) * table_.row(line)[index];
  };
  std::ranges::stable_sort(remarks, std::greater(), effect);
  std::erase_if(remarks, [&](const auto& remark) { return effect(remark) < least_effect; });
  // The edit that is a fix is also the best edit.
  if (table_.row(line)[static_cast<std::size_t>(Signal::fixed)] > 0) {
    std::erase_if(remarks, [](const auto& remark) { return remark.first == Signal::best_edit; });
  }
  remarks.resize(std::min(remarks.size(), most));
  return remarks;
}

std::vector<std::string> Fusion::remarks(LineId line) const {
  std::vector<std::string> said;
  for (const auto& [signal, remark] : weightiest(line)) said.push_back(remark());
  return said;
}

bool Fusion::has_leading_remark(LineId line) const {
  constexpr std::array direct = {
      Signal::stopped_here, Signal::on_stack, Signal::one_flip_cures,    Signal::in_message,
      Signal::changed,      Signal::departs,  Signal::leads_to_departure};
  const auto remarks = weightiest(line);
  return !remarks.empty() && std::ranges::count(direct, remarks.front().first) > 0;
}

}  // namespace culprit
