// What this process has been given: its cores and its environment.
#pragma once

#include <sched.h>

#include <cstdlib>
#include <string>

namespace culprit {

/// A container or taskset may allow fewer than the machine has.
inline unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

/// Empty if it is not set.
inline std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace culprit
