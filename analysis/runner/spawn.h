// Starts a helper program that inherits nothing but what it is given.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace culprit {

struct Spawn {
  /// Among the descriptors, stands for /dev/null.
  static constexpr int nothing = -1;

  std::vector<std::string> arguments;  ///< The first is the program's path.
  std::vector<int> descriptors;        ///< What becomes its 0, 1, 2 and so on.
  bool keeps_environment = false;
  bool has_own_session = true;
};

/// No signal is ignored in it. Throws Error if it cannot start.
pid_t spawn(const Spawn& request);

}  // namespace culprit
