#include "analysis/trace/static_initialisers.h"

#include <utility>

namespace culprit {

void StaticInitialisers::note(ObservationId observation, FunctionId function) {
  if (observation >= functions_.size()) functions_.resize(observation + 1);
  functions_[observation] = function;
}

void StaticInitialisers::add(Trace piece) { open_.back().pieces.push_back(std::move(piece)); }

void StaticInitialisers::begin(FunctionId function) { open_.push_back({function, {}}); }

void StaticInitialisers::end() {
  if (open_.size() == 1) return;
  for (Trace& piece : open_.back().pieces) {
    piece.last.reset();
    finished_[open_.back().function].push_back(std::move(piece));
  }
  open_.pop_back();
}

void StaticInitialisers::find_needed(const Trace& trace, std::set<FunctionId>& seen,
                                     std::vector<const Trace*>& parts) const {
  FunctionId previous = 0;
  for (const Visit& visit : trace.visits) {
    const FunctionId function = functions_[visit.observation];
    if (std::exchange(previous, function) == function) continue;
    const auto initialiser = finished_.find(function);
    if (initialiser == finished_.end() || !seen.insert(function).second) continue;
    for (const Trace& piece : initialiser->second) parts.push_back(&piece);
  }
}

Trace StaticInitialisers::take_segment() {
  // An initialiser that is still open has crashed or is running tests: it is ordinary code.
  std::vector<Open> open = std::exchange(open_, std::vector<Open>(1));
  std::vector<const Trace*> own;
  for (const Open& level : open) {
    for (const Trace& piece : level.pieces) own.push_back(&piece);
  }
  std::vector<const Trace*> parts;
  if (!finished_.empty()) {
    std::set<FunctionId> seen;
    for (const Trace* piece : own) find_needed(*piece, seen, parts);
    for (std::size_t i = 0; i < parts.size(); ++i) find_needed(*parts[i], seen, parts);
  }
  if (parts.empty() && own.size() == 1) return std::move(open.front().pieces.front());
  parts.insert(parts.end(), own.begin(), own.end());
  return concatenate(parts);
}

}  // namespace culprit
