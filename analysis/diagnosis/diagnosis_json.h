// The JSON form of a diagnosis, which docs/formats.md describes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "analysis/diagnosis/diagnosis.h"

namespace culprit {

/// Lists at most `top` suspects. Bytes that are not UTF-8 become U+FFFD, but a fix keeps them
/// too.
std::string to_json_text(Diagnosis diagnosis, std::size_t top = SIZE_MAX);

/// Throws Error if the text is not a diagnosis.
Diagnosis diagnosis_from_json(std::string_view text);

}  // namespace culprit
