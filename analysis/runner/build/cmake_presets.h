// CMakePresets.json and CMakeUserPresets.json. CMake itself resolves them.
#pragma once

#include <map>
#include <string>

#include "analysis/support/files.h"

namespace culprit {

/// The configure preset that a developer would run the tests with. Empty if none stands out.
std::string choose_preset(const fs::path& folder);

/// The variables that a configure preset sets, and then those of the first test preset for it.
std::map<std::string, std::string> preset_environment(const fs::path& folder,
                                                      const std::string& preset);

}  // namespace culprit
