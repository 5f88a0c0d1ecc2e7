// The outer layer of a bundle: its version, checksum, compression and limits on size.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/trace/trace.h"

namespace culprit {

/// docs/formats.md states these.
namespace bundle_limits {
inline constexpr std::size_t mebibyte = std::size_t{1} << 20;
inline constexpr std::size_t file_bytes = 1024 * mebibyte;
inline constexpr std::size_t index_bytes = 512 * mebibyte;
/// An index above this size may be at most `index_ratio` times as large as it is compressed.
inline constexpr std::size_t small_index_bytes = 16 * mebibyte;
inline constexpr std::size_t index_ratio = 100;
inline constexpr std::size_t trace_bytes = 64 * mebibyte;
inline constexpr std::size_t all_trace_bytes = 4096 * mebibyte;
inline constexpr std::size_t tests = 1'000'000;
inline constexpr std::size_t files = 1'000'000;
inline constexpr std::size_t units = 100'000;
inline constexpr std::size_t binaries = 100'000;
inline constexpr std::size_t functions = 2'000'000;
inline constexpr std::size_t observations = 20'000'000;

/// Throws an Error that says what is past which limit.
void require_at_most(std::size_t amount, std::size_t limit, std::string_view what);
}  // namespace bundle_limits

struct BundleParts {
  std::string index;
  std::vector<PackedTrace> traces;

  CULPRIT_FIELDS(index, traces)
};

/// Both throw Error if the parts are past the limits.
std::string join_bundle(const BundleParts& parts);
/// Also throws Error if the bytes are no bundle. It expands nothing before checking its size.
BundleParts split_bundle(std::string_view bytes);

/// Throws Error unless the first bytes of a file, 16 or more, are those of a bundle of our format.
void check_bundle_start(std::string_view start);

}  // namespace culprit
