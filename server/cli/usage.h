// What an argument's definition says about how it is typed.
#pragma once

#include <string>
#include <vector>

#include "analysis/support/words.h"
#include "server/cli/command.h"

namespace culprit::cli {

inline bool is_option(const Argument& argument) { return argument.name.starts_with('-'); }

inline bool is_flag(const Argument& argument) {
  return std::holds_alternative<bool*>(argument.target);
}

inline bool repeats(const Argument& argument) {
  return std::holds_alternative<std::vector<std::string>*>(argument.target);
}

inline bool takes_number(const Argument& argument) {
  return std::holds_alternative<unsigned*>(argument.target) ||
         std::holds_alternative<std::optional<double>*>(argument.target);
}

/// "-j" and "--jobs".
inline std::vector<std::string> spellings(const Argument& option) {
  return split(option.name, ",");
}

}  // namespace culprit::cli
