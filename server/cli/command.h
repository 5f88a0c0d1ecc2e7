// How a subcommand joins the program. It keeps the argument parser out of the commands' files.
#pragma once

#include <functional>
#include <list>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "analysis/support/progress.h"

namespace culprit::cli {

inline constexpr int exit_success = 0;
inline constexpr int exit_tests_fail = 1;
inline constexpr int exit_trouble = 2;

struct Argument {
  std::string name;  ///< "--top" for an option, "DIR" for a positional.
  std::string help;
  std::variant<bool*, unsigned*, std::optional<unsigned>*, std::optional<double>*, std::string*,
               std::vector<std::string>*>
      target;
  std::vector<std::string> choices = {};
  bool required = false;
  std::string variable = {};  ///< The environment variable that gives its default, if any.
};

struct Example {
  std::string command;  ///< As typed, with "culprit".
  std::string effect;
};

struct Subcommand {
  std::string name;
  std::string help;
  std::vector<Argument> arguments;
  /// Receives the words after "--", if the command takes any.
  std::vector<std::string>* trailing = nullptr;
  /// Returns the exit status. The monitor draws on stderr and stops on Ctrl-C.
  /// It owns what the arguments point to.
  std::function<int(const Monitor&)> run;
  std::vector<Example> examples = {};
};

/// `run` first, and then by name.
const std::list<Subcommand>& subcommands();

/// Define one at namespace scope in the command's file.
struct Registration {
  explicit Registration(Subcommand (*make)());
};

}  // namespace culprit::cli
