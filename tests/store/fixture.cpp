#include "tests/store/fixture.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <sstream>

namespace culprit::test {
namespace {

constexpr const char* library = R"c(#include "calc.h"

const int weights[3] = {2, 3, 5};

int clamp(int x, int low, int high) {
  if (x < low) return low;
  if (x > high)
    return high;  // FAULT
  return x;
}

int sum(int n) {
  int total = 0;
  for (int i = 1; i <= n; ++i) total += i;
  return total;
}

int weight(int i) { return weights[i]; }
)c";

constexpr const char* tests = R"c(#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "../src/calc.h"

int main(int count, char** words) {
  const char* name = words[count - 1];
  FILE* ran = fopen(getenv("RAN"), "a");
  fprintf(ran, "%s\n", name);
  fclose(ran);
  if (!strcmp(name, "clamp low")) return clamp(-1, 0, 9) != 0;
  if (!strcmp(name, "clamp mid")) return clamp(4, 0, 9) != 4;
  if (!strcmp(name, "clamp high")) return clamp(12, 0, 9) != 9;
  if (!strcmp(name, "weight")) return weight(1) != 3;
  if (access(getenv("HOLD"), F_OK) == 0) system("touch $HOLD.reached");
  while (access(getenv("HOLD"), F_OK) == 0) usleep(20000);
  return sum(4) != 10;
}
)c";

std::string configuration() {
  std::string text = "build = \"make -s\"\n";
  for (const std::string name : {"clamp low", "clamp mid", "clamp high", "sum", "weight"}) {
    text += "[[test]]\nname = \"" + name + "\"\ncommand = \"./unit '" + name + "'\"\n";
  }
  return text;
}

}  // namespace

Calc::Calc()
    : Scratch({{"src/calc.h", "int clamp(int, int, int);\nint sum(int);\nint weight(int);\n"},
               {"src/calc.c", library},
               {"tests/main.c", tests},
               {"Makefile", "unit: src/calc.o tests/main.o\n\t$(CC) $^ -o $@\n"},
               {"culprit.toml", configuration()}}) {}

void Calc::break_clamp() const { replace("src/calc.c", "return high;", "return low;"); }

Output Calc::expect(int status, const std::string& script) const {
  const Output output = sh("export RAN=${PWD%/*}/ran HOLD=${PWD%/*}/hold\n" + script);
  EXPECT_EQ(output.status, status) << script << "\n" << output.out << output.err;
  return output;
}

Names Calc::run(int expected_status, const std::string& options) const {
  expect(expected_status, ": >$RAN; culprit run " + options);
  Names ran;
  std::istringstream lines(read("../ran"));
  for (std::string line; std::getline(lines, line);) ran.insert(line);
  return ran;
}

std::string Calc::report() const { return sh("culprit report --format json").out; }

Project Calc::project() const { return {root(), state() / open_project(root()).state.filename()}; }

std::map<std::string, std::string> verdicts(const std::string& report) {
  std::map<std::string, std::string> found;
  const auto json = nlohmann::json::parse(report);
  for (const auto& test : json.at("tests")) found[test.at("name")] = test.at("verdict");
  return found;
}

std::string without_commands(const std::string& report) {
  auto json = nlohmann::json::parse(report);
  for (auto& test : json.at("tests")) {
    test.erase("command");
    test.erase("reproduce");
  }
  return json.dump(1);
}

}  // namespace culprit::test
