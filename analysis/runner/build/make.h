// What the files that build with Make and Autotools share.
#pragma once

#include <string>
#include <vector>

#include "analysis/runner/build/workspace.h"

namespace culprit {

/// The memo that says that the test target runs tests in a way that its held lines do not show.
inline constexpr const char* whole_target_mark = "held/whole.mark";

bool is_automake(const Workspace& workspace);

/// A call of make in the build's root, with the user's options.
Command make_command(const Workspace& workspace, const std::vector<std::string>& arguments);

/// The tests of a finished build.
std::vector<TestCommand> list_make_tests(const Workspace& workspace);

/// The TESTS of the Automake makefile in a folder, after building those that need it.
std::vector<TestCommand> automake_tests(const Workspace& workspace, const fs::path& folder);

}  // namespace culprit
