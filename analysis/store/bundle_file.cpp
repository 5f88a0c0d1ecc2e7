#include "analysis/store/bundle_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/support/hash.h"
#include "analysis/trace/compression.h"

namespace culprit {
namespace {

using namespace bundle_limits;

constexpr std::string_view magic = "CULPRIT BUNDLE\n";
constexpr std::uint32_t format = 1;

void check_sizes(std::string_view index, const std::vector<PackedTrace>& traces) {
  require_at_most(expanded_size(index),
                  std::clamp(index.size() * index_ratio, small_index_bytes, index_bytes),
                  "bytes of index when expanded");
  std::size_t total = 0;
  for (const PackedTrace& trace : traces) {
    const std::size_t size = expanded_size(trace.bytes);
    require_at_most(size, trace_bytes, "bytes in one trace when expanded");
    total += size;
  }
  require_at_most(total, all_trace_bytes, "bytes of traces when expanded");
}

}  // namespace

void bundle_limits::require_at_most(std::size_t amount, std::size_t limit, std::string_view what) {
  if (amount <= limit) return;
  throw Error(fmt::format("it has {} {}, and the limit is {}", amount, what, limit),
              "Split the tests into more shards.");
}

std::string join_bundle(const BundleParts& parts) {
  const std::string index = compress(parts.index, Effort::usual);
  check_sizes(index, parts.traces);

  Encoder encoder;
  encoder(index, parts.traces);
  const std::string body = encoder.take();
  Encoder whole;
  whole(format, content_hash(body), body);
  std::string bytes = whole.take().insert(0, magic);
  require_at_most(bytes.size(), file_bytes, "bytes");
  return bytes;
}

void check_bundle_start(std::string_view start) {
  if (!start.starts_with(magic)) {
    throw Error("it is not a Culprit bundle", "`culprit export FILE` writes one.");
  }
  std::uint32_t found = 0;
  Decoder(start.substr(magic.size()))(found);
  if (found != format) {
    throw Error(fmt::format("it has format {}, but this Culprit reads format {}", found, format),
                "Import it with the newer Culprit that wrote it.");
  }
}

BundleParts split_bundle(std::string_view bytes) {
  check_bundle_start(bytes);
  require_at_most(bytes.size(), file_bytes, "bytes");
  Decoder whole(bytes.substr(magic.size()));
  std::uint32_t checked_format = 0;
  std::uint64_t checksum = 0;
  std::string_view body;
  whole(checked_format, checksum, body);
  Decoder::require(whole.done() && content_hash(body) == checksum);

  Decoder decoder(body);
  std::string_view index;
  std::size_t trace_count = 0;
  decoder(index, trace_count);
  require_at_most(trace_count, tests, "traces");
  BundleParts parts;
  while (parts.traces.size() < trace_count) decoder(parts.traces.emplace_back());
  Decoder::require(decoder.done());
  check_sizes(index, parts.traces);

  parts.index = expand(index);
  return parts;
}

}  // namespace culprit
