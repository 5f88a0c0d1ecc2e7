// How many of a set of tests had each fact: ran a line, met a state, and so on.
#pragma once

#include <array>
#include <cstdint>

#include "analysis/evidence/formulas.h"
#include "analysis/ppdg/decoder.h"
#include "analysis/support/dense_table.h"

namespace culprit {

/// Each kind goes with the decoder's id of that name.
enum class Fact { routine, line, vertex, state, configuration, flow, last = flow };

/// Calls `take(kind, id)` for each fact of an observation.
void for_each_fact(const Meaning& meaning, const TraceDecoder& decoder, auto&& take) {
  if (meaning.probe == nullptr) return;
  take(Fact::routine, meaning.routine);
  const auto ran = [&](NodeId node) {
    take(Fact::vertex, meaning.first_vertex + node);
    take(Fact::line, decoder.vertices[meaning.first_vertex + node].line);
  };
  for (const NodeId node : meaning.probe->nodes) ran(node);
  if (meaning.probe->current) ran(*meaning.probe->current);
  for (const ConfigurationId configuration : meaning.configurations) {
    take(Fact::state, decoder.configurations[configuration].state);
    take(Fact::configuration, configuration);
  }
  if (meaning.flow) take(Fact::flow, *meaning.flow);
}

class Spectrum {
 public:
  explicit Spectrum(TraceDecoder& decoder) : decoder_(&decoder) {}

  void add_test(const Trace& trace);

  std::uint32_t tests() const { return tests_; }
  std::uint32_t tests_with(Fact kind, std::uint32_t id) const {
    const std::uint32_t cell = cell_of_[static_cast<std::size_t>(kind)].get(id);
    return cell == 0 ? 0 : cells_[cell].tests;
  }

 private:
  struct Cell {
    std::uint32_t tests = 0;
    std::uint32_t last_test = 0;
  };
  struct Stretch {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
  };

  Stretch cells_for(ObservationId observation);

  TraceDecoder* decoder_;
  std::uint32_t tests_ = 0;
  std::array<DenseTable<std::uint32_t>, static_cast<std::size_t>(Fact::last) + 1> cell_of_;
  std::vector<Cell> cells_{1};
  // Thousands of tests repeat the same observations, so each one's cells are listed once.
  DenseTable<Stretch> stretches_;
  std::vector<std::uint32_t> listed_cells_{0};
};

inline Counts counts_of(Fact kind, std::uint32_t id, const Spectrum& failing,
                        const Spectrum& passing) {
  return {static_cast<double>(failing.tests_with(kind, id)),
          static_cast<double>(passing.tests_with(kind, id)), static_cast<double>(failing.tests()),
          static_cast<double>(passing.tests())};
}

}  // namespace culprit
