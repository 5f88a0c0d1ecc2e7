// The readers of untrusted bytes, each wired to a diagnosis so that what decodes is also used.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/support/files.h"

namespace culprit::fuzz {

/// What the real plugin and runtime made of one small program. A target replaces one part of it.
struct Sample {
  std::string units;
  std::vector<std::string> logs;  ///< The first is of a failing run.
};

/// The sample among the seeds that the replay test writes.
Sample read_sample(const fs::path& seeds);

struct Target {
  std::string_view name;
  /// Valid inputs.
  std::vector<std::string> (*seeds)(const Sample& sample);
  /// Returns how many suspects were found. It may throw Error, but must not fail in any other way.
  std::size_t (*run)(const Sample& sample, std::string_view input);
};

extern const std::array<Target, 5> targets;

}  // namespace culprit::fuzz
