// Writing a file so that no reader, crash or full disk leaves half of it.
#pragma once

#include <string_view>

#include "analysis/support/files.h"

namespace culprit {

/// Follows symbolic links, and keeps an existing file's mode and, where allowed, its owner.
/// A device or a pipe is simply written to. Throws an Error that names the file.
void replace_file(const fs::path& file, std::string_view bytes);

}  // namespace culprit
