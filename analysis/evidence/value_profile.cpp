#include "analysis/evidence/value_profile.h"

#include <algorithm>
#include <cmath>

#include "analysis/ppdg/phrases.h"

namespace culprit {
namespace {

ValueKind kind_of(const Capture& capture, double value) {
  if (!std::isfinite(value)) return ValueKind::not_a_number;
  // An unsigned number this close to the top of its type is nearly always a negative one.
  const bool is_wide = capture.type == Scalar::unsigned_integer && capture.bits >= 32;
  if (is_wide && value >= std::ldexp(0.999, capture.bits)) return ValueKind::wrapped;
  return value < 0 ? ValueKind::negative : value == 0 ? ValueKind::zero : ValueKind::positive;
}

}  // namespace

const ValueProfile::Targets& ValueProfile::targets_of(ObservationId observation) {
  std::optional<Targets>& targets = targets_[observation];
  if (targets) return *targets;
  targets.emplace();
  const Meaning& meaning = decoder_->meaning(observation);
  for (std::size_t i = 0; i < meaning.configurations.size(); ++i) {
    const NodeId node = meaning.probe->nodes[i];
    for (const Capture& capture : meaning.function->nodes[node].captures) {
      Summary& summary = summaries_[{meaning.first_vertex + node, capture.kind, capture.name}];
      summary.capture = &capture;
      targets->emplace_back(&capture, &summary);
    }
  }
  return *targets;
}

void ValueProfile::add_test(const Trace& trace) {
  ++tests_;
  const auto count = [&](Tally& tally) {
    tally.tests += std::exchange(tally.last_test, tests_) != tests_ ? 1 : 0;
  };
  const std::uint64_t* values = trace.values.data();
  for (const Visit& visit : trace.visits) {
    if (visit.value_count == 0) continue;
    for (const auto [capture, summary] : targets_of(visit.observation)) {
      if (capture->slot >= visit.value_count) continue;
      const double value = value_number(*capture, values[capture->slot]);
      count(summary->any);
      count(summary->kinds[static_cast<std::size_t>(kind_of(*capture, value))]);
      summary->least = std::min(summary->least, value);
      summary->greatest = std::max(summary->greatest, value);
    }
    values += visit.value_count;
  }
}

}  // namespace culprit
