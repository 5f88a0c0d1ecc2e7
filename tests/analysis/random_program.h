// Seeded C programs, and an interpreter for them that shares nothing with the plugin.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace culprit::test {

/// What the interpreter reports. Each statement and each simple condition has a line of its own.
struct Listener {
  std::function<void(int function)> enter;
  std::function<void()> leave;
  /// `outcome` is 0, 1 or 2 for <, == and >, the number of a case, or -1 for a statement.
  std::function<void(int line, int outcome, const std::vector<std::string>& reads,
                     const std::string& written)>
      execute;
};

class RandomProgram {
 public:
  RandomProgram(std::uint32_t seed, int statements_per_function);

  /// Functions f0, f1 and f2 of two ints, and the globals `g` and `fuel`.
  const std::string& source() const { return source_; }

  /// Calls f2 with g at zero.
  int run(int a, int b, int fuel, const Listener& listener) const;

 private:
  struct Sum {
    std::string first;
    std::string second;
    int constant = 0;
  };
  struct Comparison {
    int line = 0;
    std::string left;
    std::string relation;
    std::string right;
  };
  struct Statement {
    enum class Kind { assign, call, branch, loop, selection, leave_loop, next_round, result };

    Kind kind = Kind::assign;
    int line = 0;
    std::string target;
    Sum value;
    int callee = 0;
    bool any = false;  ///< Whether the conditions are joined by || rather than &&.
    std::vector<Comparison> conditions;
    std::vector<std::vector<Statement>> blocks;
  };
  using Block = std::vector<Statement>;

  class Writer;
  class Interpreter;

  std::string source_;
  std::vector<Block> functions_;
};

}  // namespace culprit::test
