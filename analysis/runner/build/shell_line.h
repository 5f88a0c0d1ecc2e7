// Just enough of the shell's syntax to tell what a line runs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/runner/process.h"

namespace culprit {

/// Splits at spaces, with quotes and backslashes as in sh. Expands nothing.
std::vector<std::string> unquote_words(std::string_view text);

/// The first word of each command in a line, past keywords and assignments.
std::vector<std::string> programs_in(std::string_view line);

/// Whether a line only starts one program that exists, named by its path.
bool is_plain_call(std::string_view line, const fs::path& directory);

/// A plain call does without the shell, so that a debugger or a test filter can reach its program.
Command shell_command(const std::string& line, const fs::path& directory);

}  // namespace culprit
