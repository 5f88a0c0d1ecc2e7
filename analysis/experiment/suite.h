// The tests, and what their traces say about the lines that failing tests ran.
#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <vector>

#include "analysis/experiment/experiments.h"
#include "analysis/program/proposal.h"

namespace culprit::experiment {

/// Tests are numbered in the order in which to try them: at random, but the slow ones last.
using TestId = std::uint32_t;
using Tests = std::vector<TestId>;

inline Tests slice(const Tests& tests, std::size_t from, std::size_t to) {
  return {tests.begin() + std::min(from, tests.size()), tests.begin() + std::min(to, tests.size())};
}

struct Test {
  const TestResult* result = nullptr;
  const TestCommand* command = nullptr;
  std::uint64_t steps = 0;  ///< As many as its trace counts.
  std::uint64_t calls = 0;  ///< About as many as the fewest steps that any build counts for it.

  /// Those that the product made for it, as an interpreter does. 0 if its output gives the verdict.
  std::uint64_t assertions = 0;
  /// The line of the check that failed, which must still run once it passes; or else 0.
  std::uint32_t check_line = 0;

  /// A failing test that a script starts has a double, which runs its process alone and can be kept
  /// warm. The double only screens changes, and is in no group.
  std::optional<TestId> alone{};
  std::optional<TestId> original{};

  const TestCase& details() const { return result->test; }
  /// Whether it is one of its command's cases, and not the command itself.
  bool is_part() const { return details().name != command->name; }
  bool fails() const { return is_failure(details().verdict); }
};

struct LineFacts {
  Tests failing;
  Tests passing;
  std::uint32_t group = 0;       ///< The group of failures that it explains best.
  std::uint64_t executions = 0;  ///< The most in any failing test.
  std::set<FunctionId> functions;
  std::set<std::int64_t> results;
  std::set<std::int64_t> compared;
};

struct Suite {
  Suite(const Specimen& specimen, const Diagnosis& diagnosis);

  /// Those that run any line of the proposal's slots.
  Tests reaching(const Proposal& proposal, Tests LineFacts::* sort) const;
  std::vector<std::string> names_of(const Tests& some) const;
  /// A case's name in its harness, without what tells it from namesakes elsewhere; and the key by
  /// which the runtime knows that name.
  std::string own_name(const TestCase& test) const;
  std::uint64_t key_of(const TestCase& test) const;
  TestId real_test(TestId test) const { return tests[test].original.value_or(test); }

  std::vector<Test> tests;
  std::vector<Tests> groups;
  std::map<const TestCommand*, Tests> by_command;
  /// The skipped and flaky cases, by the name of their command.
  std::multimap<std::string, const TestCase*> uncounted;
  std::map<SourceLine, LineFacts> lines;  ///< Those that are ranked.
  std::vector<Misprint> misprints;
  /// What three in four passing tests stay within, and what all do.
  std::uint64_t usual_steps = 0;
  std::uint64_t most_steps = 0;

 private:
  void add_double(TestId test);

  std::deque<TestCommand> own_commands_;
  std::set<std::string> programs_;
};

inline bool needs_others(const TestCommand& command) {
  return !command.fixtures_required.empty() || !command.depends.empty();
}

inline bool is_judged_by_output(const TestCommand& command) {
  return command.expected_output || !command.pass_patterns.empty();
}

/// Whether a command starts one of the traced programs itself, and not through a script.
bool is_direct(const Command& command, const Specimen& specimen);

}  // namespace culprit::experiment
