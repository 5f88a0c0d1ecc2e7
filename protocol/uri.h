// Between file URIs and paths.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace culprit::protocol {

/// Percent-encodes a path, so that a relative one is a relative reference.
std::string to_uri_path(const std::filesystem::path& path);

std::string to_uri(const std::filesystem::path& absolute);

/// Absent unless the URI names a local file.
std::optional<std::filesystem::path> to_path(std::string_view uri);

}  // namespace culprit::protocol
