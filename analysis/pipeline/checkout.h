// Compares files on disk with what was tested.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/store/snapshot.h"
#include "analysis/support/files.h"

namespace culprit {

/// Changes whenever the file is written or replaced. It is 0 if there is no such file.
std::uint64_t file_stamp(const fs::path& file);

/// Changes whenever Culprit is installed anew.
std::uint64_t installation_stamp();

/// A time, for written_since(), that no later write can appear to precede.
std::uint64_t file_time_now();

/// Also true if the file is gone.
bool written_since(const fs::path& file, std::uint64_t time);

/// Absent unless it is a regular file that can be read.
std::optional<std::uint64_t> file_hash(const fs::path& file);

/// The file's text, if it still has that hash.
std::optional<std::string> read_unchanged(const fs::path& file, std::uint64_t hash);

/// Those of the manifest's files that now differ, sorted.
std::vector<std::string> stale_files(const fs::path& root, const Manifest& manifest);

}  // namespace culprit
