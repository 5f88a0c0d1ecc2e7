// What a test's output says: whether it failed, why and where.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/program/source.h"
#include "analysis/runner/project.h"

namespace culprit {

/// A stretch of the output. Of a very long one, its end.
std::string_view output_between(std::string_view output, std::uint64_t begin, std::uint64_t end);

/// Up to the first line that sums up several tests, such as "9 passed, 1 failed".
std::string_view before_summary(std::string_view output);

/// The number of failures in each such line.
std::vector<std::size_t> summed_up_failures(std::string_view output);

/// Whether it has words or a diff such as harnesses print for a failure.
bool sounds_like_failure(std::string_view output);

bool has_sanitizer_report(std::string_view output);

/// The lines from the first that names the place, for harnesses that report at the end.
std::string_view report_on(std::string_view output, const std::string& file, std::uint32_t line);

/// Turns the paths that a test knows, in the private copy, into the user's.
class SourcePaths {
 public:
  explicit SourcePaths(Project project) : project_(std::move(project)) {}

  /// Absent for a file outside the project.
  std::optional<SourceLine> locate(const std::string& file, std::int64_t line) const;

  /// The first place in the project that the text names.
  std::optional<SourceLine> find_in(std::string_view text) const;

  std::string relative(std::string text) const;

  /// Short, and without terminal colours.
  std::string message(std::string_view output) const;

 private:
  Project project_;
};

}  // namespace culprit
