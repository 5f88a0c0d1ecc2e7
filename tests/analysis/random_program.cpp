#include "tests/analysis/random_program.h"

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <random>

namespace culprit::test {
namespace {

constexpr int function_count = 3;
constexpr int modulus = 7;
constexpr int case_count = 5;

}  // namespace

class RandomProgram::Writer {
 public:
  Writer(RandomProgram& program, std::uint32_t seed, int size)
      : text_(program.source_), random_(seed) {
    line("int g, fuel;");
    for (function_ = 0; function_ < function_count; ++function_) {
      line(fmt::format("int f{}(int a, int b) {{", function_));
      Block& body = program.functions_.emplace_back();
      for (const char* name : {"x", "y"}) {
        const Sum value{"a", "b", below(modulus)};
        body.push_back({.line = line(fmt::format("int {} = {};", name, spell(value))),
                        .target = name,
                        .value = value});
      }
      for (budget_ = size; budget_ > 0;) add_statement(body, 0, false);
      body.push_back(result());
      line("}");
    }
  }

 private:
  using Kind = Statement::Kind;

  int below(int limit) { return static_cast<int>(random_() % limit); }
  std::string variable() { return std::array{"a", "b", "x", "y", "g"}[below(5)]; }
  Sum sum() { return {variable(), variable(), below(modulus)}; }

  static std::string spell(const Sum& sum) {
    return fmt::format("({} + {} + {}) % {}", sum.first, sum.second, sum.constant, modulus);
  }

  int line(const std::string& text) {
    text_ += text + '\n';
    return ++lines_;
  }

  Statement result() {
    const Sum value = sum();
    return {.kind = Kind::result, .line = line("return " + spell(value) + ";"), .value = value};
  }

  void add_condition(Statement& statement, Comparison comparison) {
    const char* joint = statement.conditions.empty() ? "" : statement.any ? "|| " : "&& ";
    comparison.line = line(
        fmt::format("{}{} {} {}", joint, comparison.left, comparison.relation, comparison.right));
    statement.conditions.push_back(std::move(comparison));
  }

  Comparison comparison() {
    return {0, variable(), std::array{"<", "<=", "==", "!=", ">"}[below(5)],
            below(2) == 0 ? variable() : std::to_string(below(modulus))};
  }

  Statement burn_fuel() { return {.line = line("fuel = fuel - 1;"), .target = "fuel"}; }

  void add_block(Statement& owner, int depth, bool in_loop, bool may_jump, Block block = {}) {
    for (int count = 1 + below(4); count > 0; --count) add_statement(block, depth + 1, in_loop);
    const int jump = may_jump ? below(8) : -1;
    if (jump == 0) block.push_back(result());
    if (jump == 1 && in_loop) block.push_back({.kind = Kind::leave_loop, .line = line("break;")});
    if (jump == 2 && in_loop)
      block.push_back({.kind = Kind::next_round, .line = line("continue;")});
    owner.blocks.push_back(std::move(block));
  }

  Statement branch(int depth, bool in_loop) {
    Statement statement{.kind = Kind::branch, .any = below(2) == 0};
    line("if (");
    for (int count = 1 + below(3); count > 0; --count) add_condition(statement, comparison());
    line(") {");
    add_block(statement, depth, in_loop, true);
    line("} else {");
    if (below(2) == 0) add_block(statement, depth, in_loop, false);
    line("}");
    return statement;
  }

  Statement loop(int depth) {
    Statement statement{.kind = Kind::loop};
    line("while (");
    if (below(3) > 0) add_condition(statement, comparison());
    add_condition(statement, {0, "fuel", ">", "0"});
    line(") {");
    add_block(statement, depth, true, false, {burn_fuel()});
    line("}");
    return statement;
  }

  Statement selection(int depth) {
    Statement statement{.kind = Kind::selection, .target = variable()};
    statement.line = line(fmt::format("switch ({}) {{", statement.target));
    for (int value = 0; value < case_count; ++value) {
      line(fmt::format("case {}:", value));
      add_block(statement, depth + 2, false, false);
      statement.blocks.back().push_back({.kind = Kind::leave_loop, .line = line("break;")});
    }
    line("}");
    return statement;
  }

  /// Recursion burns fuel, like a loop.
  Statement guarded_call() {
    Statement guard{.kind = Kind::branch};
    line("if (");
    add_condition(guard, {0, "fuel", ">", "0"});
    line(") {");
    const Statement burn = burn_fuel();
    Statement call{.kind = Kind::call,
                   .target = below(2) == 0 ? "x" : "y",
                   .value = sum(),
                   .callee = below(function_ + 1)};
    call.line = line(fmt::format("{} = f{}({}, {});", call.target, call.callee, call.value.first,
                                 call.value.second));
    line("}");
    guard.blocks = {{burn, call}};
    return guard;
  }

  void add_statement(Block& block, int depth, bool in_loop) {
    const int choice = --budget_ <= 0 || depth >= 3 ? 99 : below(14);
    if (choice < 3) return block.push_back(branch(depth, in_loop));
    if (choice < 5) return block.push_back(loop(depth));
    if (choice == 5) return block.push_back(selection(depth));
    if (choice == 6) return block.push_back(guarded_call());
    Statement assignment{.target = variable(), .value = sum()};
    assignment.line = line(fmt::format("{} = {};", assignment.target, spell(assignment.value)));
    block.push_back(assignment);
  }

  std::string& text_;
  std::mt19937 random_;
  int lines_ = 0;
  int function_ = 0;
  int budget_ = 0;
};

class RandomProgram::Interpreter {
 public:
  Interpreter(const RandomProgram& program, int fuel, const Listener& listener)
      : program_(program), listener_(listener), globals_{{"g", 0}, {"fuel", fuel}} {}

  int call(int function, int a, int b) {
    Locals locals{{"a", a}, {"b", b}};
    listener_.enter(function);
    run(program_.functions_[function], locals);
    listener_.leave();
    return locals["result"];
  }

 private:
  using Kind = Statement::Kind;
  using Locals = std::map<std::string, int>;

  int& cell(const std::string& name, Locals& locals) {
    return globals_.contains(name) ? globals_[name] : locals[name];
  }

  bool holds(const Comparison& comparison, Locals& locals) {
    const bool is_constant = std::isdigit(comparison.right[0]) != 0;
    const int left = cell(comparison.left, locals);
    const int right = is_constant ? std::stoi(comparison.right) : cell(comparison.right, locals);
    std::vector<std::string> reads{comparison.left};
    if (!is_constant) reads.push_back(comparison.right);
    listener_.execute(comparison.line, left < right ? 0 : left == right ? 1 : 2, reads, "");
    return std::map<std::string, bool>{{"<", left < right},
                                       {"<=", left <= right},
                                       {"==", left == right},
                                       {"!=", left != right},
                                       {">", left > right}}[comparison.relation];
  }

  bool holds(const Statement& statement, Locals& locals) {
    for (const Comparison& comparison : statement.conditions) {
      if (holds(comparison, locals) == statement.any) return statement.any;
    }
    return !statement.any;
  }

  void compute(const Statement& statement, Locals& locals) {
    if (statement.target == "fuel") {
      listener_.execute(statement.line, -1, {"fuel"}, "fuel");
      --globals_["fuel"];
      return;
    }
    listener_.execute(statement.line, -1, {statement.value.first, statement.value.second},
                      statement.target);
    const int first = cell(statement.value.first, locals);
    const int second = cell(statement.value.second, locals);
    const int value = statement.kind == Kind::call
                          ? call(statement.callee, first, second)
                          : (first + second + statement.value.constant) % modulus;
    cell(statement.kind == Kind::result ? "result" : statement.target, locals) = value;
  }

  /// Returns the kind of the jump that ended it, or else `assign`.
  Kind run(const Statement& statement, Locals& locals) {
    switch (statement.kind) {
      case Kind::branch: {
        const std::size_t taken = holds(statement, locals) ? 0 : 1;
        return taken < statement.blocks.size() ? run(statement.blocks[taken], locals)
                                               : Kind::assign;
      }
      case Kind::loop:
        while (holds(statement, locals)) {
          const Kind jump = run(statement.blocks[0], locals);
          if (jump == Kind::result) return jump;
          if (jump == Kind::leave_loop) break;
        }
        return Kind::assign;
      case Kind::selection: {
        const int value = cell(statement.target, locals);
        listener_.execute(statement.line, value < case_count ? value + 1 : 0, {statement.target},
                          "");
        const bool returns =
            value < case_count && run(statement.blocks[value], locals) == Kind::result;
        return returns ? Kind::result : Kind::assign;
      }
      case Kind::leave_loop:
      case Kind::next_round:
        listener_.execute(statement.line, -1, {}, "");
        return statement.kind;
      default:
        compute(statement, locals);
        return statement.kind == Kind::result ? Kind::result : Kind::assign;
    }
  }

  Kind run(const Block& block, Locals& locals) {
    for (const Statement& statement : block) {
      if (const Kind jump = run(statement, locals); jump != Kind::assign) return jump;
    }
    return Kind::assign;
  }

  const RandomProgram& program_;
  const Listener& listener_;
  std::map<std::string, int> globals_;
};

RandomProgram::RandomProgram(std::uint32_t seed, int statements_per_function) {
  const Writer writer(*this, seed, statements_per_function);
}

int RandomProgram::run(int a, int b, int fuel, const Listener& listener) const {
  return Interpreter(*this, fuel, listener).call(function_count - 1, a, b);
}

}  // namespace culprit::test
