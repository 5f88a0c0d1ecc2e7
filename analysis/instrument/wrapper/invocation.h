// A compiler's command line, without the flags that Clang or the probes cannot live with.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace culprit {

struct Invocation {
  enum class Goal { link, object, text };

  std::vector<std::string> arguments;
  Goal goal = Goal::link;
  std::vector<std::string> sources;       ///< C and C++.
  std::vector<std::string> other_inputs;  ///< Objects, libraries and assembly.
  std::vector<std::string> outputs;
  bool chooses_linker = false;
  bool was_strict = false;  ///< Warnings were errors.
  /// A question that a configure step puts to the compiler. It gets no probes, and keeps -Werror.
  bool is_feature_check = false;

  bool has_inputs() const { return !sources.empty() || !other_inputs.empty(); }
};

/// Response files are expanded.
Invocation parse_invocation(const std::vector<std::string>& arguments, std::string_view directory);

/// Takes out the flags that Clang's `errors` call unknown. Returns whether there were any.
bool drop_rejected_flags(Invocation& invocation, std::string_view errors);

}  // namespace culprit
