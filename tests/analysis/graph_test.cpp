// The graphs that the plugin builds, and the states that its probes report.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/analysis/traced.h"

namespace culprit::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsSupersetOf;
using testing::Key;
using testing::Pair;

TEST(Graph, CompoundConditionsBecomeSimplePredicatesInIfsAndLoopsAlike) {
  const Traced traced({{"a.c", R"(
    void use(void) {}
    void in_if(int a, int b) {
      if (a < 1          // first
          && b < 2)      // second
        use();           // body
    }
    void in_loop(int a, int b) {
      while (a < 1       // first
             && b < 2)   // second
        use();           // body
    }
    int as_value(int a, int b) {
      return             // result
          a < b;         // test
    }
    int main(void) {})"}});
  EXPECT_THAT(traced.dependences("in_if"),
              ElementsAre("Dfirst |", "first | Dfirst", "Dsecond | first", "second | Dsecond",
                          "body | second"));
  EXPECT_THAT(traced.dependences("in_loop"),
              ElementsAre("Dfirst | second", "first | Dfirst", "Dsecond | first",
                          "second | Dsecond", "body | second"));
  EXPECT_THAT(traced.dependences("as_value"),
              ElementsAre("Dtest |", "test | Dtest", "result | test"));
}

TEST(Graph, APredicateWithoutOperandsThatControlsItselfGetsALoopNode) {
  const Traced traced({{"a.c", R"(
    int more(void) { return 0; }
    int main(void) {
      while (more()) {}  // loop
    })"}});
  EXPECT_THAT(traced.dependences("main"), ElementsAre("loop | Lloop", "Lloop |"));
}

TEST(Graph, TheSizeOfAVariableLengthArrayIsAStatement) {
  const Traced traced({{"a.c", R"(
    int main(void) {
      int n = 2;        // size
      int cells[3][n];  // array
    })"}});
  EXPECT_THAT(traced.dependences("main"), ElementsAre("size |", "array | size"));
}

TEST(Graph, ExceptionsAndDestructorsAddNoControlDependence) {
  const Traced traced({{"a.cpp", R"(
    #include <string>
    void risky() {}
    void (*indirect)() = risky;
    int work(int n) {
      int step = 1;             // start
      try {
        step = (indirect(), 2); // attempt
      } catch (...) {
        return step;            // handler
      }
      {
        std::string held;       // guard
        if (n > 0)              // test
          return 1;             // early
      }
      return 0;                 // late
    }
    int main() {})"}});
  EXPECT_THAT(traced.dependences("work"), IsSupersetOf({"attempt |", "handler | start", "Dtest |",
                                                        "early | test", "late | test"}));
}

TEST(Graph, MembersAndGlobalsHaveDefinitionsWithinTheirFunction) {
  Traced traced({{"a.cpp", R"(
    struct Counter {
      int count = 0;
      void bump(bool really) {
        if (really)             // guard
          ++count;              // write
        if (count > 1) {}       // read
      }
    };
    int main() {
      Counter counter;
      counter.bump(false);
      counter.bump(true);
    })"}});
  EXPECT_THAT(traced.dependences("Counter::bump"), Contains("Dread | write"));
  const std::string written =
      fmt::format("Dread: count from line {}", traced.scratch.line_of("a.cpp", "// write"));
  EXPECT_THAT(
      traced.states(traced.run().trace),
      IsSupersetOf({Pair(std::string("Dread: count from elsewhere"), 1), Pair(written, 1)}));
}

TEST(Graph, StatesFollowTheTypesInTheSource) {
  Traced traced({{"a.cpp", R"(
    #include <cmath>
    #include <string>
    #define EITHER(a, b) ((a) > 3 || (b) == 0)
    enum Colour { red, green, blue };
    int sink;
    void look(unsigned big, int small, const char* p, double x, std::string s, Colour colour) {
      if (big == 1) ++sink;        // unsigned
      if (small == 1) ++sink;      // signed
      if (!small) ++sink;          // zero
      if (p) ++sink;               // pointer
      if (x < 1.5) ++sink;         // real
      if (s != "b") ++sink;        // string
      if (EITHER(small, big)) {}   // macro
      switch (colour) {            // switch
        case red: case green: break;
        default: ++sink;
      }
    }
    int main() {
      look(4000000000U, -1, nullptr, NAN, "a", green);
      look(1, 1, "", 1.5, "b", blue);
    })"}});
  EXPECT_THAT(
      traced.states(traced.run().trace),
      IsSupersetOf(
          {Key("unsigneda: big > 1"), Key("unsigneda: big == 1"), Key("signeda: small < 1"),
           Key("zeroa: small < 0"), Key("zeroa: small > 0"), Key("pointera: p == null"),
           Key("pointera: p != null"), Key("reala: x or 1.5 was NaN"), Key("reala: x == 1.5"),
           Key("stringa: s != \"b\" was true"), Key("macroa: small < 3"), Key("macrob: big > 0"),
           Key("switch: colour chose case red, green"), Key("switch: colour chose default")}));
}

TEST(Graph, NodesCarryRangesNamesAndTheirPlaceInTheSyntaxTree) {
  const Traced traced({{"a.c",
                        "int twice(int width) {\n  if (width  >  2) return 1;\n  return 0;\n}\nint "
                        "main(void) {}"}});
  const Function& function = traced.function("twice");
  const Node& operands = function.nodes[0];
  EXPECT_EQ(operands.range, (Range{{2, 7}, {2, 18}}));
  EXPECT_EQ(function.variables[operands.uses.at(0).variable].name, "width");
  const Syntax& comparison = function.syntax[operands.syntax];
  EXPECT_EQ(comparison.kind + comparison.terminal, "BinaryOperator>");
  EXPECT_EQ(function.syntax[comparison.parent].kind, "IfStmt");
}

TEST(Graph, LineDirectivesLeadOnlyIntoFilesOfTheProject) {
  const Traced traced({{"grammar.y", "one\ntwo\nthree\n"}, {"a.c", R"(
    int value;
    void honest(void) {
    #line 900 "nowhere.c"
      value = 1;  // here
    }
    void action(void) {
    #line 3 "grammar.y"
      value = 2; }
    int main(void) {})"}});
  const Function& honest = traced.function("honest");
  EXPECT_EQ(honest.file_of(honest.nodes.at(0)), "a.c");
  EXPECT_EQ(honest.nodes[0].range.begin.line, traced.scratch.line_of("a.c", "// here"));
  const Function& action = traced.function("action");
  EXPECT_EQ(action.file_of(action.nodes.at(0)), "grammar.y");
  EXPECT_EQ(action.nodes[0].range.begin.line, 3U);
}

TEST(Graph, AMacrosStatementsAreOnTheLineThatUsesIt) {
  const Traced traced({{"a.c", R"(
    #define CLAMP(x) do { \
      if (x > 9) x = 9;   \
    } while (0)
    int main(int count) {
      CLAMP(count);  // use
    })"}});
  EXPECT_THAT(traced.dependences("main"), ElementsAre("Duse |", "usea | Duse", "useb | usea"));
}

TEST(Graph, AnIdDependsOnCodeButNotOnPositionOrFolder) {
  const auto id = [](const std::string& source) {
    return Traced({{"a.c", source + "int main(void) {}"}}).function("f").id;
  };
  const FunctionId original = id("const char* f(int x) { return x ? __FILE__ : \"no\"; }");
  EXPECT_EQ(id("\n// A comment.\nconst char* f(int x) {\n  return x ? __FILE__ : \"no\";\n}"),
            original);
  EXPECT_NE(id("const char* f(int x) { return x ? __FILE__ : \"No\"; }"), original);
}

TEST(Graph, AHugeFunctionHasAGraphOfLinearSize) {
  constexpr std::size_t lines = 50000;
  std::string source = "int table[64];\nint main(int x) {\n  int y = 0;\n";
  for (std::size_t i = 0; i < lines / 2; ++i) {
    source +=
        fmt::format("if (x == {0})\n  table[{1}] = y += table[x & 63] + {0};\n", i + 2, i % 64);
  }
  Traced traced({{"a.c", source + "return y; }"}});
  const Function& main = traced.function("main");
  std::size_t edges = 0;
  for (const Node& node : main.nodes) edges += node.parents.size();
  EXPECT_LT(edges, 2 * lines);
  const TracedRun run = traced.run();
  EXPECT_EQ(run.output.status, 0);
  EXPECT_GE(run.trace.visits.size(), lines / 2);
}

}  // namespace
}  // namespace culprit::test
