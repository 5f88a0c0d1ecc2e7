// The one content hash. Stored data depends on it, so it is part of the formats.
#pragma once

#include <xxhash.h>

#include <cstdint>
#include <string_view>

namespace culprit {

inline std::uint64_t content_hash(std::string_view bytes, std::uint64_t seed = 0) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace culprit
