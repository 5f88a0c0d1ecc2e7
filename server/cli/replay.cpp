#include "server/cli/replay.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "analysis/runtime/probe_format.h"
#include "analysis/support/temporary_folder.h"
#include "analysis/support/words.h"
#include "analysis/trace/binary.h"
#include "analysis/trace/log_reader.h"

namespace culprit::cli {
namespace {

constexpr auto longest_replay = std::chrono::seconds(60);
constexpr auto longest_replay_of_hang = std::chrono::seconds(3);

struct Sighting {
  ProcessInfo process;
  std::uint64_t firings = 0;
  bool in_own_test = false;
};

/// Other tests may have to run first, and may make the same observation.
std::optional<Sighting> search_log(const fs::path& log, const Execution& execution) {
  Catalog catalog;
  const ObservationId wanted = catalog.intern(execution.observation);
  LogReader reader(log, catalog);
  std::optional<Sighting> found;
  bool in_own_test = false;
  while (const auto segment = reader.next()) {
    if (segment->opening && segment->opening->kind == culprit_mark_test_begin) {
      in_own_test = execution.test.ends_with(segment->opening->name);
    }
    std::size_t values_end = 0;
    for (const Visit& visit : segment->trace.visits) {
      values_end += visit.value_count;
      if (visit.observation != wanted || visit.value_count == 0) continue;
      if (!found || (in_own_test && !found->in_own_test)) {
        found = {{}, segment->trace.values[values_end - 1], in_own_test};
      }
    }
  }
  if (found) found->process = reader.process();
  return found;
}

/// What the process had in its environment that Culprit has not.
std::map<std::string, std::string> own_variables(const std::string& environment) {
  std::map<std::string, std::string> variables;
  for (const std::string& entry : split(environment, std::string_view("\0", 1))) {
    const std::string name = entry.substr(0, entry.find('='));
    const std::string value = entry.substr(std::min(name.size() + 1, entry.size()));
    const char* inherited = std::getenv(name.c_str());
    const bool is_shells = is_any(name, {"_", "PWD", "OLDPWD", "SHLVL"});
    const bool is_tracing = name.starts_with("CULPRIT_") && name != "CULPRIT_WATCH";
    if (!is_shells && !is_tracing && (inherited == nullptr || value != inherited))
      variables[name] = value;
  }
  return variables;
}

bool probe_is_late(const ProcessInfo& process, const Observation& observation, std::uint32_t line) {
  Program program;
  for (const std::string& binary : process.binaries) add_binary(program, binary);
  const Function* function = program.find(observation.function);
  if (function == nullptr || observation.probe >= function->probes.size()) return false;
  const Probe& probe = function->probes[observation.probe];
  const auto is_on_line = [&](NodeId node) {
    return function->nodes[node].range.begin.line == line;
  };
  if (probe.current) return !is_on_line(*probe.current);
  const auto predicate = std::ranges::find_if(
      probe.nodes, [&](NodeId node) { return function->nodes[node].predicate.has_value(); });
  return predicate == probe.nodes.end() || !is_on_line(*predicate);
}

}  // namespace

Replay find_replay(const Project& project, const Diagnosis& diagnosis, const Suspect& suspect,
                   const Monitor& monitor) {
  const Execution& execution = *suspect.explanation->execution;
  const auto test = std::ranges::find(diagnosis.tests, execution.test, &TestCase::name);
  if (test == diagnosis.tests.end() || !test->reproduce) {
    throw Error(execution.test + " was not run on this machine", "Run `culprit run` here first.");
  }
  monitor.progress({"Replaying", 0, 0, execution.test});
  const TemporaryFolder logs(project.state);
  Command command = *test->reproduce;
  command.environment["CULPRIT_TRACES"] = logs.path();
  command.environment["CULPRIT_WATCH"] = std::to_string(
      culprit_probe_tag(execution.observation.function, execution.observation.probe));
  run_process(command, {.timeout = test->verdict == Verdict::timeout ? longest_replay_of_hang
                                                                     : longest_replay,
                        .stop = monitor.stop});

  std::optional<Sighting> first;
  for (const auto& entry : fs::directory_iterator(logs.path())) {
    const auto sighting =
        entry.path().extension() == ".log" ? search_log(entry.path(), execution) : std::nullopt;
    const auto order = [](const Sighting& any) {
      return std::pair(!any.in_own_test, any.process.start.nanoseconds);
    };
    if (sighting && (!first || order(*sighting) < order(*first))) first = sighting;
  }
  if (!first || first->process.arguments.empty()) {
    throw Error(
        fmt::format("{} did not do the same at {}:{} this time", execution.test,
                    suspect.location.file, suspect.line()),
        "Run `culprit run` again. If this stays, the test depends on chance or on other tests.");
  }

  const ProcessInfo& process = first->process;
  const auto beside_log = [&](const char* ending) {
    return read_file(logs.path() / fmt::format("{}.{}", process.pid, ending));
  };
  Replay replay{
      {process.arguments, process.directory, own_variables(beside_log("environment")), {}, {}},
      probe_is_late(process, execution.observation, suspect.line())};
  replay.command.arguments.front() = beside_log("program");
  replay.waits_for_probe = !replay.probe_is_late || first->firings > 0;
  if (replay.waits_for_probe) {
    replay.command.environment["CULPRIT_STOP"] =
        std::to_string(first->firings - (replay.probe_is_late ? 1 : 0));
  }
  if (const std::string input = beside_log("input"); !input.empty()) {
    replay.command.input = project.state / "debug" / "input";
    write_file(*replay.command.input, input);
  }
  return replay;
}

}  // namespace culprit::cli
