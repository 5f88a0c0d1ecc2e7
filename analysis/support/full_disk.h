// The error for a disk that has no room for Culprit's state.
#pragma once

#include "analysis/support/error.h"
#include "analysis/support/files.h"

namespace culprit {

[[noreturn]] inline void throw_full_disk(const fs::path& place) {
  throw Error("the disk that holds " + place.string() + " is full",
              "Free some space, or set CULPRIT_STATE to a folder on another disk.");
}

}  // namespace culprit
