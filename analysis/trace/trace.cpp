#include "analysis/trace/trace.h"

#include <boost/unordered/unordered_flat_set.hpp>
#include <deque>

#include "analysis/support/hash.h"
#include "analysis/trace/compression.h"

namespace culprit {
namespace {

constexpr std::size_t largest_unpacked_trace = std::size_t{256} << 20;

// Observations mostly recur in the order in which they were numbered, so differences are small.
std::uint32_t difference(ObservationId id, ObservationId previous) {
  const auto step = static_cast<std::int32_t>(id - previous);
  return (static_cast<std::uint32_t>(step) << 1) ^ static_cast<std::uint32_t>(step >> 31);
}

ObservationId after(ObservationId previous, std::uint32_t difference) {
  return previous + ((difference >> 1) ^ (0 - (difference & 1)));
}

std::uint32_t hash_of(const Observation& observation) {
  const std::string_view key(reinterpret_cast<const char*>(observation.key.data()),
                             observation.key.size() * sizeof(std::uint64_t));
  return content_hash(
      key, observation.function + (std::uint64_t{observation.probe} << 32) + observation.outcome);
}

}  // namespace

struct Catalog::Contents {
  /// Small, and with its own hash, so that the index grows without a look at any observation.
  struct Entry {
    std::uint32_t hash;
    ObservationId id;
  };
  struct Wanted {
    std::uint32_t hash;
    const Observation& observation;
  };
  struct Hash {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
    std::size_t operator()(const auto& any) const { return any.hash; }
  };
  struct Equal {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
    bool operator()(Entry a, Entry b) const { return a.id == b.id; }
    bool operator()(const Wanted& a, Entry b) const {
      return a.hash == b.hash && a.observation == (*observations)[b.id];
    }
    const std::deque<Observation>* observations;
  };

  std::deque<Observation> observations;
  boost::unordered_flat_set<Entry, Hash, Equal> index{0, Hash(), Equal{&observations}};
};

Catalog::Catalog() : contents_(std::make_unique<Contents>()) {}

Catalog::~Catalog() = default;

ObservationId Catalog::intern(const Observation& observation) {
  const Contents::Wanted wanted{hash_of(observation), observation};
  const std::scoped_lock lock(mutex_);
  auto& [observations, index] = *contents_;
  if (const auto found = index.find(wanted); found != index.end()) return found->id;
  const ObservationId id = observations.size();
  observations.push_back(observation);
  index.insert({wanted.hash, id});
  return id;
}

const Observation& Catalog::operator[](ObservationId id) const {
  const std::scoped_lock lock(mutex_);
  return contents_->observations.at(id);
}

std::size_t Catalog::size() const {
  const std::scoped_lock lock(mutex_);
  return contents_->observations.size();
}

std::uint64_t work_of(const Trace& trace) {
  std::uint64_t total = 0;
  for (const Visit& visit : trace.visits) total += visit.count;
  return total;
}

Trace concatenate(std::span<const Trace* const> parts) {
  // Kept between calls, and left all zero, because a trace touches few of a catalog's numbers.
  thread_local std::vector<std::uint32_t> places;
  Trace whole;
  for (const Trace* part : parts) {
    auto values = part->values.begin();
    for (const Visit& visit : part->visits) {
      if (visit.observation >= places.size()) places.resize((2 * visit.observation) + 1);
      if (std::uint32_t& place = places[visit.observation]; place != 0) {
        whole.visits[place - 1].count += visit.count;
      } else {
        whole.visits.push_back(visit);
        whole.values.insert(whole.values.end(), values, values + visit.value_count);
        place = whole.visits.size();
      }
      values += visit.value_count;
    }
    if (part->last) whole.last = part->last;
  }
  for (const Visit& visit : whole.visits) places[visit.observation] = 0;
  return whole;
}

PackedTrace pack(const Trace& trace, Values values) {
  const bool keep = values == Values::keep;
  Encoder encoder;
  encoder(trace.visits.size(), trace.last);
  ObservationId previous = 0;
  for (const Visit& visit : trace.visits) {
    encoder(difference(visit.observation, previous), keep ? visit.value_count : 0, visit.count);
    previous = visit.observation;
  }
  encoder(keep ? trace.values : std::vector<std::uint64_t>());
  return {compress(encoder.take(), Effort::quick)};
}

Trace unpack(const PackedTrace& packed, std::size_t catalog_size) {
  Decoder::require(expanded_size(packed.bytes) <= largest_unpacked_trace);
  const std::string plain = expand(packed.bytes);
  Decoder decoder(plain);
  Trace trace;
  std::size_t visit_count = 0;
  decoder(visit_count, trace.last);
  Decoder::require(visit_count <= plain.size() / 3 && (!trace.last || *trace.last < catalog_size));
  trace.visits.resize(visit_count);
  ObservationId previous = 0;
  std::uint64_t value_count = 0;
  for (Visit& visit : trace.visits) {
    decoder(visit);
    previous = visit.observation = after(previous, visit.observation);
    Decoder::require(visit.observation < catalog_size && visit.count > 0);
    value_count += visit.value_count;
  }
  decoder(trace.values);
  Decoder::require(decoder.done() && trace.values.size() == value_count);
  return trace;
}

}  // namespace culprit
