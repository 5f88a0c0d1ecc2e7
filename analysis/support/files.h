// Whole-file input and output, and where Culprit's own files are.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace culprit {

namespace fs = std::filesystem;

/// Throws an Error that names the file.
std::string read_file(const fs::path& path);

/// Makes missing folders. Throws an Error that names the file.
void write_file(const fs::path& path, std::string_view bytes);

/// The folder above the running program's: it holds bin/ and lib/culprit/.
fs::path installation_root();

}  // namespace culprit
