// Regular expressions over a test's output.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace culprit {

class Pattern {
 public:
  /// What `^`, `$` and `.` take the text for. CTest matches against the output as a whole.
  enum class Over { lines, whole_text };

  /// Throws Error if the expression is not valid.
  explicit Pattern(const std::string& expression, Over over = Over::lines);

  bool found_in(std::string_view text) const;

  /// Of each match, the first group that took part, or else the whole match.
  std::vector<std::string_view> all_in(std::string_view text) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace culprit
