// Guesses which functions of a harness are its test cases.
#pragma once

#include <string>

namespace llvm {
class Function;
}

namespace culprit::plugin {

/// Without its scopes and parameters.
std::string simple_name(const llvm::Function& function);

struct RoutineGuess {
  std::string name;  ///< With its class; as the harness knows it, if it is registered by name.
  bool is_test = false;
};

/// A test is a function that is registered beside a string of its own name, or is named like a
/// test and used once. One that runs several tests is a suite instead.
RoutineGuess guess_routine(const llvm::Function& function);

}  // namespace culprit::plugin
