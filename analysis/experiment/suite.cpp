#include "analysis/experiment/suite.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "analysis/evidence/spectrum.h"
#include "analysis/ppdg/phrases.h"
#include "analysis/runner/testing/names.h"
#include "analysis/runtime/trial/trial_format.h"
#include "analysis/support/hash.h"
#include "analysis/support/text.h"
#include "analysis/support/words.h"

namespace culprit::experiment {
namespace {

constexpr std::size_t most_values = 4;
constexpr std::size_t most_misprints = 6;
constexpr std::uint64_t slow_factor = 20;

/// Keeps the extremes, which are where a wrong bound shows.
void add_value(std::set<std::int64_t>& values, const Capture& capture, std::uint64_t bits) {
  const double value = value_number(capture, bits);
  if (capture.type == Scalar::pointer || capture.type == Scalar::floating ||
      std::abs(value) > INT32_MAX) {
    return;
  }
  values.insert(static_cast<std::int64_t>(value));
  if (values.size() > most_values) values.erase(std::next(values.begin(), most_values / 2));
}

/// Reads the two lines that judge_command shows of output that differs.
void add_misprints(const std::string& message, std::set<Misprint>& misprints) {
  const std::string_view expected = line_of(message, 2);
  const std::string_view actual = line_of(message, 3);
  constexpr std::string_view label = "expected: ";
  if (!expected.starts_with(label) || actual.size() < label.size()) return;
  const Misprint lines{std::string(actual.substr(label.size())),
                       std::string(expected.substr(label.size()))};
  const std::vector<std::string> got = split(lines.actual, " \t");
  const std::vector<std::string> wanted = split(lines.expected, " \t");
  const auto [one, other] = std::ranges::mismatch(got, wanted);
  if (one != got.end() && other != wanted.end()) misprints.insert({*one, *other});
  if (!lines.actual.empty()) misprints.insert(lines);
}

/// Finds out which test ran which line, and with what values.
class Surveyor {
 public:
  Surveyor(const Evidence& evidence, std::map<SourceLine, LineFacts>& lines)
      : decoder_(evidence.program, evidence.catalog), lines_(lines) {
    for (const auto& [id, function] : evidence.program.functions) {
      const auto is_suspect = [&](const Node& node) {
        return lines.contains({function->file_of(node), node.range.begin.line});
      };
      if (std::ranges::any_of(function->nodes, is_suspect)) suspect_functions_.insert(id);
    }
  }

  void add(TestId test, bool fails, const Trace& trace) {
    std::unordered_map<VertexId, std::uint64_t> executions;
    const std::uint64_t* values = trace.values.data();
    for (const Visit& visit : trace.visits) {
      const std::span own(std::exchange(values, values + visit.value_count), visit.value_count);
      if (!is_relevant(visit.observation)) continue;
      const Meaning& meaning = decoder_.meaning(visit.observation);
      for_each_fact(meaning, decoder_, [&](Fact kind, std::uint32_t id) {
        LineFacts* facts = kind == Fact::vertex ? facts_of(id) : nullptr;
        if (facts == nullptr) return;
        Tests& tests = fails ? facts->failing : facts->passing;
        if (tests.empty() || tests.back() != test) tests.push_back(test);
        if (!fails) return;
        facts->functions.insert(meaning.function->id);
        if (meaning.probe->kind == Probe::Kind::run) executions[id] += visit.count;
        facts->executions = std::max(facts->executions, executions[id]);
      });
      if (!own.empty()) add_values(meaning, own, fails);
    }
  }

 private:
  bool is_relevant(ObservationId id) {
    std::optional<bool>& known = relevance_[id];
    if (!known) known = suspect_functions_.contains(decoder_.catalog()[id].function);
    return *known;
  }

  LineFacts* facts_of(VertexId vertex) {
    std::optional<LineFacts*>& facts = by_vertex_[vertex];
    if (!facts) {
      const auto found = lines_.find(decoder_.lines[decoder_.vertices[vertex].line]);
      facts = found != lines_.end() ? &found->second : nullptr;
    }
    return *facts;
  }

  void add_values(const Meaning& meaning, std::span<const std::uint64_t> values, bool fails) {
    constexpr std::size_t enough_tests = 50;
    for (std::size_t i = 0; i < meaning.configurations.size(); ++i) {
      const NodeId node = meaning.probe->nodes[i];
      LineFacts* facts = facts_of(meaning.first_vertex + node);
      if (facts == nullptr || (!fails && facts->passing.size() > enough_tests)) continue;
      for (const Capture& capture : meaning.function->nodes[node].captures) {
        using enum Capture::Kind;
        if (capture.slot >= values.size()) continue;
        const std::uint64_t bits = values[capture.slot];
        if (capture.kind == assigned || capture.kind == returned) {
          if (!fails) add_value(facts->results, capture, bits);
        } else if (!fails) {
          credit_definition(meaning, capture, bits);
        } else if (capture.kind != operand) {
          add_value(facts->compared, capture, bits);
        }
      }
    }
  }

  /// What a call returned is seen only where the variable that took it is used.
  void credit_definition(const Meaning& meaning, const Capture& use, std::uint64_t bits) {
    const std::vector<Variable>& variables = meaning.function->variables;
    const auto variable = std::ranges::find(variables, use.name, &Variable::name);
    if (variable == variables.end() || variable->definitions.size() != 1) return;
    if (LineFacts* facts = facts_of(meaning.first_vertex + variable->definitions[0]))
      add_value(facts->results, use, bits);
  }

  TraceDecoder decoder_;
  std::map<SourceLine, LineFacts>& lines_;
  DenseTable<std::optional<LineFacts*>> by_vertex_;
  std::set<FunctionId> suspect_functions_;
  DenseTable<std::optional<bool>> relevance_;  ///< By observation.
};

bool counts(const TestCase& test) {
  return test.verdict == Verdict::passed || is_failure(test.verdict);
}

Trace trace_of(const TestResult& result, const Evidence& evidence) {
  if (evidence.stop.stop_requested()) throw Cancelled();
  return result.trace ? unpack(*result.trace, evidence.catalog.size()) : Trace();
}

/// A line such as `FAIL("too long")` checks nothing, and a test that passes does not get there.
std::uint32_t line_of_check(const TestCase& test, const Evidence& evidence) {
  if (!test.failure) return 0;
  const std::string text = evidence.read_source(test.failure->file);
  const std::string_view line = line_of(text, test.failure->line);
  const std::vector<std::string> words = words_of(trim(line.substr(0, line.find('('))));
  const auto has = [&](std::initializer_list<std::string_view> some) {
    return std::ranges::find_first_of(words, some) != words.end();
  };
  return has({"fail", "failure", "error"}) && !has({"if", "unless"}) ? 0 : test.failure->line;
}

std::vector<Test> tests_of(const Specimen& specimen) {
  std::map<std::string_view, const TestCommand*> commands;
  for (const TestCommand& command : specimen.build.tests) commands[command.name] = &command;
  std::set<FunctionId> asserting;
  for (const auto& [id, function] : specimen.evidence.program.functions) {
    if (function->role == Role::product && names_script_assertion(function->name))
      asserting.insert(id);
  }
  // The catalog takes a lock, which is too slow for each visit of a large suite.
  enum class Sort : std::uint8_t { other, call, assertion };
  std::vector<Sort> sorts(specimen.evidence.catalog.size());
  for (ObservationId id = 0; id < sorts.size(); ++id) {
    const Observation& observation = specimen.evidence.catalog[id];
    if (observation.probe == 0)
      sorts[id] = asserting.contains(observation.function) ? Sort::assertion : Sort::call;
  }
  std::vector<Test> tests;
  for (const TestResult& result : specimen.evidence.results) {
    if (!commands.contains(result.test.command) || !counts(result.test)) continue;
    Test& test = tests.emplace_back(Test{&result, commands[result.test.command]});
    test.check_line = line_of_check(result.test, specimen.evidence);

    for (const Visit& visit : trace_of(result, specimen.evidence).visits) {
      test.steps += visit.count;
      if (sorts[visit.observation] == Sort::other) continue;
      test.calls += visit.count;
      if (sorts[visit.observation] == Sort::assertion && !is_judged_by_output(*test.command))
        test.assertions += visit.count;
    }
  }
  return tests;
}

}  // namespace

Suite::Suite(const Specimen& specimen, const Diagnosis& diagnosis) : tests(tests_of(specimen)) {
  for (const auto& [path, binary] : specimen.binaries) programs_.insert(fs::path(path).filename());
  for (const TestResult& result : specimen.evidence.results) {
    if (!counts(result.test)) uncounted.emplace(result.test.command, &result.test);
  }
  std::vector<std::uint64_t> steps;
  for (const Test& test : tests) {
    if (!test.fails()) steps.push_back(test.steps);
  }
  if (steps.empty()) steps = {0};
  std::ranges::sort(steps);
  usual_steps = steps[steps.size() * 3 / 4];
  most_steps = steps.back();
  const std::uint64_t slow = slow_factor * std::max<std::uint64_t>(steps[steps.size() / 2], 1000);
  std::ranges::sort(tests, {}, [&](const Test& test) {
    return std::pair(test.steps > slow ? test.steps : 0, content_hash(test.details().name));
  });

  for (const Suspect& suspect : diagnosis.suspects) {
    lines[{suspect.location.file, suspect.line()}].group = suspect.group;
  }
  std::map<std::string_view, std::size_t> group_of;
  for (std::size_t group = 0; group < diagnosis.groups.size(); ++group) {
    for (const std::string& name : diagnosis.groups[group]) group_of[name] = group;
  }
  groups.resize(diagnosis.groups.size());
  Surveyor surveyor(specimen.evidence, lines);
  std::set<Misprint> seen;
  for (TestId id = 0; id < tests.size(); ++id) {
    const Test& test = tests[id];
    by_command[test.command].push_back(id);
    const auto group = group_of.find(test.details().name);
    if (test.fails() && group == group_of.end()) continue;
    surveyor.add(id, test.fails(), trace_of(*test.result, specimen.evidence));
    if (!test.fails()) continue;
    groups[group->second].push_back(id);
    if (seen.size() < most_misprints) add_misprints(test.details().message, seen);
  }
  misprints.assign(seen.begin(), seen.end());
  for (const Tests& group : groups) {
    for (const TestId id : group) {
      const Test& test = tests[id];
      const std::optional<Command>& own = test.details().reproduce;
      if (own && test.is_part() && !needs_others(*test.command) && is_direct(*own, specimen) &&
          !is_direct(test.command->command, specimen)) {
        add_double(id);
      }
    }
  }
}

void Suite::add_double(TestId test) {
  const Test original = tests[test];
  const TestCommand& command =
      own_commands_.emplace_back(TestCommand{.name = original.command->name,
                                             .command = *original.details().reproduce,
                                             .harness = original.command->harness});
  tests[test].alone = tests.size();
  by_command[&command] = {static_cast<TestId>(tests.size())};
  tests.push_back(original);
  tests.back().command = &command;
  tests.back().original = test;
}

bool is_direct(const Command& command, const Specimen& specimen) {
  std::error_code missing;
  return specimen.binaries.contains(
      fs::canonical(command.directory / command.arguments[0], missing));
}

Tests Suite::reaching(const Proposal& proposal, Tests LineFacts::* sort) const {
  const SourceLine& own = proposal.change.line;
  Tests all = lines.at(own).*sort;
  for (const Variant& variant : proposal.variants) {
    const auto end = lines.upper_bound({own.file, variant.slot.last_line});
    for (auto line = lines.lower_bound({own.file, variant.slot.first_line}); line != end; ++line) {
      Tests more;
      std::ranges::set_union(all, line->second.*sort, std::back_inserter(more));
      all = std::move(more);
    }
  }
  return all;
}

std::string Suite::own_name(const TestCase& test) const {
  std::string name = test.name;
  // Brackets may also be the test's own.
  const auto strip = [&](const std::string& place) {
    const std::string ending = qualified("", place);
    if (name.ends_with(ending)) name.resize(name.size() - ending.size());
  };
  if (name.ends_with(']')) strip(test.command);
  if (name.ends_with(']')) std::ranges::for_each(programs_, strip);
  return name;
}

std::uint64_t Suite::key_of(const TestCase& test) const {
  return culprit_text_key(own_name(test).c_str());
}

std::vector<std::string> Suite::names_of(const Tests& some) const {
  std::vector<std::string> names;
  names.reserve(some.size());
  for (const TestId test : some) names.push_back(tests[test].details().name);
  std::ranges::sort(names);
  return names;
}

}  // namespace culprit::experiment
