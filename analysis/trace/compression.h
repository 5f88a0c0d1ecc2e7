// Zstandard frames that state their size, in which traces and their indexes are kept.
#pragma once

#include <string>
#include <string_view>

namespace culprit {

enum class Effort { quick = 1, usual = 3 };

std::string compress(std::string_view plain, Effort effort);

/// What the frame claims. Check it against a limit before expanding a frame from elsewhere.
/// Both throw Error if the frame is damaged.
std::size_t expanded_size(std::string_view frame);
std::string expand(std::string_view frame);

}  // namespace culprit
