// How manifests and results are encoded in the store.
#pragma once

#include <string>
#include <string_view>

#include "analysis/store/snapshot.h"

namespace culprit {

/// Leaves out files_read_at, which differs even between runs that learn nothing new.
std::string encode_manifest(const Manifest& manifest);
/// Throws Error if the bytes are damaged.
Manifest decode_manifest(std::string_view bytes);

/// Leaves out the test's name and its trace, which have columns of their own.
std::string encode_result(const KeptResult& kept);
/// Throws Error if the bytes are damaged.
KeptResult decode_result(std::string_view bytes);

}  // namespace culprit
