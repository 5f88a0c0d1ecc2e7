// A counted trace: which observations a stretch of execution made, how often and in what order.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/program/function.h"

namespace culprit {

/// One way in which a probe fired. It means the same in every process and on every machine.
struct Observation {
  FunctionId function = 0;
  std::uint32_t probe = 0;
  std::uint32_t outcome = 0;
  /// For a run, the words that the probe lists. For a read, the function and the probe that wrote
  /// the memory, or nothing if the writer is unknown.
  std::vector<std::uint64_t> key;

  auto operator<=>(const Observation&) const = default;
  CULPRIT_FIELDS(function, probe, outcome, key)
};

using ObservationId = std::uint32_t;

/// Numbers the observations that a set of traces shares, from 0 in order of arrival. The numbers
/// depend on scheduling, so no result may depend on their order. Thread-safe.
class Catalog {
 public:
  Catalog();
  ~Catalog();

  ObservationId intern(const Observation& observation);
  /// The reference stays valid for the catalog's life.
  const Observation& operator[](ObservationId id) const;
  std::size_t size() const;

 private:
  struct Contents;

  mutable std::mutex mutex_;
  std::unique_ptr<Contents> contents_;
};

struct Visit {
  ObservationId observation = 0;
  std::uint32_t value_count = 0;
  std::uint64_t count = 0;

  bool operator==(const Visit&) const = default;
  CULPRIT_FIELDS(observation, value_count, count)
};

struct Trace {
  /// In order of first occurrence. An observation that two threads made appears twice.
  std::vector<Visit> visits;
  /// The values of each visit's first occurrence, end to end.
  std::vector<std::uint64_t> values;
  /// The probe that fired last, which is where a crash or a hang was.
  std::optional<ObservationId> last;

  bool operator==(const Trace&) const = default;
  CULPRIT_FIELDS(visits, values, last)
};

/// How many times its probes fired.
std::uint64_t work_of(const Trace& trace);

/// The trace of running the parts one after another, with each observation listed once.
Trace concatenate(std::span<const Trace* const> parts);

/// A compressed trace: the form in which thousands are held and stored.
struct PackedTrace {
  std::string bytes;

  CULPRIT_FIELDS(bytes)
};

/// Values are most of a trace's size, and a passing test can do without them.
enum class Values { keep, drop };

PackedTrace pack(const Trace& trace, Values values);

/// Throws Error if the bytes are damaged or name an observation from `catalog_size` on.
Trace unpack(const PackedTrace& packed, std::size_t catalog_size);

}  // namespace culprit
