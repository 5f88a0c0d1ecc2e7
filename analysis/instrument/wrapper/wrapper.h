// Stands in for a compiler: runs Clang with the plugin, and links the runtime.
#pragma once

#include <string>
#include <vector>

namespace culprit {

/// Takes GCC's or Clang's arguments, and returns the exit status.
int run_wrapper(bool cxx, const std::vector<std::string>& arguments);

}  // namespace culprit
