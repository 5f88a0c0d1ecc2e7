#include "analysis/evidence/spectrum.h"

#include <algorithm>

namespace culprit {

Spectrum::Stretch Spectrum::cells_for(ObservationId observation) {
  Stretch& stretch = stretches_[observation];
  if (stretch.end != 0) return stretch;
  stretch.begin = listed_cells_.size();
  for_each_fact(decoder_->meaning(observation), *decoder_, [&](Fact kind, std::uint32_t id) {
    std::uint32_t& cell = cell_of_[static_cast<std::size_t>(kind)][id];
    if (cell == 0) {
      cell = cells_.size();
      cells_.emplace_back();
    }
    if (std::find(listed_cells_.begin() + stretch.begin, listed_cells_.end(), cell) ==
        listed_cells_.end()) {
      listed_cells_.push_back(cell);
    }
  });
  stretch.end = listed_cells_.size();
  return stretch;
}

void Spectrum::add_test(const Trace& trace) {
  ++tests_;
  for (const Visit& visit : trace.visits) {
    const Stretch stretch = cells_for(visit.observation);
    for (std::uint32_t i = stretch.begin; i < stretch.end; ++i) {
      Cell& cell = cells_[listed_cells_[i]];
      cell.tests += cell.last_test != tests_ ? 1 : 0;
      cell.last_test = tests_;
    }
  }
}

}  // namespace culprit
