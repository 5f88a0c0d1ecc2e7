#include "tests/running/fixture.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "analysis/trace/binary.h"

namespace culprit::test {
namespace {

std::string to_place(const nlohmann::json& place) {
  return fmt::format("{}:{}", place.at("file").get<std::string>(), place.at("line").get<int>());
}

}  // namespace

Files with_library(Files files) {
  files["src/lib.h"] = R"c(
    int clamp(int x, int lo, int hi);
    int crash(const int* p);
    int spin(int n);
    int depth(int n);
    int twice(int n);
    int thrice(int n);
    void set_level(int n);
    int get_level(void);
  )c";
  files["src/lib.c"] = R"c(
    #include "lib.h"
    int clamp(int x, int lo, int hi) {
      if (x < lo) return lo;
      if (x > hi)
        return lo;  /* FAULT */
      return x;
    }
    int crash(const int* p) {
      int value = 1;
      value += *p;  /* CRASH */
      return value;
    }
    int spin(int n) {
      volatile int left = n;
      while (left != 0) left = left | 1;  /* SPIN */
      return n;
    }
    int depth(int n) { return n == 0 ? 0 : 1 + depth(n - 1); }  /* DEPTH */
    int twice(int n) { return n + n; }
    int thrice(int n) { return n + n + n; }
    static int level;
    void set_level(int n) { level = n; }
    int get_level(void) { return level; }
  )c";
  return files;
}

std::string c_config(const std::string& rest, const std::string& flags) {
  return fmt::format("build = '$CC -Isrc src/lib.c tests/unit.c -o unit {}'\n{}", flags, rest);
}

std::string test_entry(const std::string& name, const std::string& rest) {
  return fmt::format("[[test]]\nname = '{0}'\ncommand = './unit {0}'\n{1}\n", name, rest);
}

Verdicts Report::verdicts() const {
  Verdicts verdicts;
  for (const auto& [name, test] : tests) verdicts[name] = test.verdict;
  return verdicts;
}

Report run_culprit(const Scratch& scratch, const std::string& options, const std::string& command) {
  const Output output = scratch.sh(command + " --format json " + options);
  Report report = {.status = output.status, .errors = output.err};
  if (output.status > 1) throw std::runtime_error(output.err);
  const auto json = nlohmann::json::parse(output.out);
  for (const auto& test : json.at("tests")) {
    report.tests[test.at("name")] = {
        test.at("verdict"), test.at("message"),
        test.contains("failure") ? to_place(test["failure"]) : "",
        test.contains("definition") ? to_place(test["definition"]) : "",
        test.contains("reproduce") ? test["reproduce"].at("shell") : ""};
  }
  for (const auto& suspect : json.at("suspects")) report.suspects.push_back(to_place(suspect));
  return report;
}

std::string place_of(const Scratch& scratch, const std::string& file, const std::string& marker) {
  return fmt::format("{}:{}", file, scratch.line_of(file, marker));
}

Bench::Bench(const Scratch& scratch) {
  setenv("CULPRIT_STATE", scratch.state().c_str(), 1);
  project = open_project(scratch.root());
  build = build_project(project, {}, {});
  for (const fs::path& binary : build.binaries) add_binary(program, binary);
}

TestRun Bench::run(const TestOptions& options, const Monitor& monitor) {
  return run_tests(project, build, options, catalog, monitor);
}

TestRun Bench::record(const std::map<std::string, std::string>& environment) {
  TestCommand command = build.tests.at(0);
  command.command.environment = environment;
  int status = 0;
  return record_tests(project, command, catalog, {}, status);
}

Trace Bench::trace(const TestRun& run, const std::string& name) const {
  return unpack(result_of(run, name).trace.value(), catalog.size());
}

std::set<std::string> Bench::reached(const TestRun& run, const std::string& name) const {
  std::set<std::string> names;
  for (const Visit& visit : trace(run, name).visits) {
    const Function& function = *program.functions.at(catalog[visit.observation].function);
    if (function.role == Role::product) names.insert(function.name);
  }
  return names;
}

std::string Bench::last_place(const TestRun& run, const std::string& name) const {
  const Observation& last = catalog[trace(run, name).last.value()];
  const Function& function = *program.functions.at(last.function);
  const Probe& probe = function.probes.at(last.probe);
  const NodeId node = probe.current ? *probe.current : probe.nodes.at(0);
  return fmt::format("{}:{}", function.file, function.nodes.at(node).range.begin.line);
}

Verdicts verdicts_of(const TestRun& run) {
  Verdicts verdicts;
  for (const TestResult& result : run.results) {
    verdicts[result.test.name] = to_string(result.test.verdict);
  }
  return verdicts;
}

const TestResult& result_of(const TestRun& run, const std::string& name) {
  for (const TestResult& result : run.results) {
    if (result.test.name == name) return result;
  }
  throw std::runtime_error("no test is named " + name);
}

}  // namespace culprit::test
