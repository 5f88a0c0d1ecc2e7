// The values that a set of tests had at each node: their kinds, and their range.
//
// A trace holds the values of each observation's first occurrence, so this is a sample.
#pragma once

#include <array>
#include <limits>
#include <map>

#include "analysis/ppdg/decoder.h"
#include "analysis/support/dense_table.h"

namespace culprit {

enum class ValueKind { negative, zero, positive, wrapped, not_a_number, last = not_a_number };

class ValueProfile {
 public:
  struct Key {
    VertexId vertex = 0;
    Capture::Kind kind = Capture::Kind::operand;
    std::string_view name;

    auto operator<=>(const Key&) const = default;
  };

  struct Tally {
    std::uint32_t tests = 0;
    std::uint32_t last_test = 0;
  };

  struct Summary {
    const Capture* capture = nullptr;
    Tally any;
    std::array<Tally, static_cast<std::size_t>(ValueKind::last) + 1> kinds;
    double least = std::numeric_limits<double>::infinity();
    double greatest = -std::numeric_limits<double>::infinity();
  };

  explicit ValueProfile(TraceDecoder& decoder) : decoder_(&decoder) {}
  ValueProfile(const ValueProfile&) = delete;

  void add_test(const Trace& trace);

  const std::map<Key, Summary>& summaries() const { return summaries_; }

 private:
  using Targets = std::vector<std::pair<const Capture*, Summary*>>;

  const Targets& targets_of(ObservationId observation);

  TraceDecoder* decoder_;
  std::uint32_t tests_ = 0;
  std::map<Key, Summary> summaries_;
  DenseTable<std::optional<Targets>> targets_;  ///< By observation.
};

}  // namespace culprit
