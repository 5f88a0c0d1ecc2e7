// Some tests can be cured from a hundred lines and others from one, so an effect says more the
// fewer places have it.
#include "analysis/evidence/kinds.h"

namespace culprit {
namespace {

/// Gives the lines of each place that has the effect the information in that, in nats.
void add_rarity(std::span<const std::span<const LineId>> places, Signal effect, Signal rarity,
                SignalTable& table) {
  const auto has_effect = [&](std::span<const LineId> lines) {
    return std::ranges::any_of(lines, [&](LineId line) { return table.get(line, effect) > 0; });
  };
  const auto count = static_cast<double>(std::ranges::count_if(places, has_effect));
  const double information = std::log(static_cast<double>(places.size() + 1) / (count + 1));
  for (const std::span<const LineId> lines : places) {
    if (!has_effect(lines)) continue;
    for (const LineId line : lines) table.set(line, rarity, information);
  }
}

}  // namespace

void add_rare_effects(const Inquiry& inquiry, SignalTable& table) {
  std::vector<std::span<const LineId>> places;
  places.reserve(inquiry.lines.size());
  for (const LineId& line : inquiry.lines) places.emplace_back(&line, 1);
  add_rarity(places, Signal::cure_place, Signal::rare_cure, table);
  add_rarity(places, Signal::progress_share, Signal::rare_progress, table);

  places.assign(inquiry.functions.begin(), inquiry.functions.end());
  add_rarity(places, Signal::cure_place, Signal::rare_cure_in_function, table);
  add_rarity(places, Signal::progress_share, Signal::rare_progress_in_function, table);
}

}  // namespace culprit
