// How a long job reports back and is told to stop.
#pragma once

#include <cstddef>
#include <functional>
#include <stop_token>
#include <string>

#include "analysis/support/error.h"

namespace culprit {

struct Progress {
  std::string stage;  ///< "Building", "Testing", ...
  std::size_t done = 0;
  std::size_t total = 0;  ///< Zero when unknown.
  std::string detail;
};

/// Callbacks may come from any thread, but never two at once.
struct Monitor {
  std::function<void(const Progress&)> progress = [](const Progress&) {};
  /// A sentence that stays on screen, such as a choice made for the user.
  std::function<void(const std::string&)> note = [](const std::string&) {};
  std::stop_token stop;

  void throw_if_cancelled() const {
    if (stop.stop_requested()) throw Cancelled();
  }
};

}  // namespace culprit
