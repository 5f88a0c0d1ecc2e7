// Between file URIs and paths.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace culprit::protocol {

std::string to_uri(const std::filesystem::path& absolute);

/// Absent unless the URI names a local file.
std::optional<std::filesystem::path> to_path(std::string_view uri);

}  // namespace culprit::protocol
