#include "analysis/runner/testing/verdicts.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/runner/testing/names.h"
#include "analysis/runner/testing/process_cases.h"
#include "analysis/runner/testing/suite_cases.h"

namespace culprit {
namespace {

/// Among other commands, one with fewer checks or processes is a small enough case as it is.
constexpr std::size_t fewest_parts = 8;
constexpr std::size_t fewest_assertions = 20;

class Judge {
 public:
  Judge(const TestCommand& command, const Attempt& attempt, const Circumstances& circumstances)
      : scene_{circumstances, command, attempt, judge_command(command, attempt, false), {}, {}} {
    const std::string& pattern = command.harness.failure_pattern;
    if (!pattern.empty()) scene_.failure_pattern.emplace(pattern);
  }

  FoundCases run() {
    read();
    if (can_be_divided(scene_.command) && divide()) {
      for (LoggedProcess& process : scene_.processes) findings_.outside.merge(process.outside);
    } else {
      findings_.cases = {whole_command()};
    }
    for (Case& each : findings_.cases) {
      each.result.test.command = scene_.command.name;
      if (each.has_spare_values && !each.fails()) {
        each.set_trace(unpack(*each.result.trace, scene_.catalog.size()), false);
      }
    }
    make_unique_in_command(findings_.cases);
    return std::move(findings_);
  }

 private:
  std::size_t fewest(Split split, std::size_t when_guessing) const {
    if (scene_.command.harness.split == split) return 1;
    return scene_.command.harness.split == Split::automatic ? when_guessing : SIZE_MAX;
  }
  std::size_t fewest(Split split) const {
    return fewest(split, scene_.is_only_command ? 2 : fewest_parts);
  }

  void read() {
    scene_.processes = read_logs(scene_.attempt.logs(),
                                 {.fewest_checks = fewest(Split::check),
                                  .fewest_assertions = fewest(Split::check, fewest_assertions),
                                  .may_fail = scene_.failed() || scene_.is_recording,
                                  .stop = scene_.stop},
                                 scene_.catalog, findings_.notes);
    for (std::string& note : findings_.notes) note = scene_.command.name + ": " + note;
    const bool is_partial = std::ranges::any_of(scene_.processes, [](const LoggedProcess& process) {
      return std::ranges::any_of(process.cases, &Case::left_out);
    });
    if (is_partial) scene_.whole = judge_command(scene_.command, scene_.attempt, true);
  }

  /// Returns false if the command is to be one case.
  bool divide() {
    std::vector<const LoggedProcess*> plain;
    bool has_suites = false;
    for (const LoggedProcess& process : scene_.processes) {
      has_suites |= !process.cases.empty();
      // A listener without cases was only asked for a list of them, or had an empty shard.
      if (process.cases.empty() && !(process.has_listener && process.info.exit_status == 0)) {
        plain.push_back(&process);
      }
    }
    if (!has_suites && plain.empty() && scene_.is_recording) return true;

    bool explained = false;
    for (LoggedProcess& process : scene_.processes) {
      if (!process.cases.empty()) explained |= add_suite(process);
    }
    std::vector<Case> cases = cases_of_ctest(scene_, plain);
    if (cases.empty()) {
      if (!has_suites && plain.size() < fewest(Split::process)) return false;
      cases = cases_of_processes(scene_, plain, has_suites);
    }
    explained |= std::ranges::any_of(cases, &Case::fails);
    std::ranges::move(cases, std::back_inserter(findings_.cases));

    if (scene_.whole.verdict == Verdict::skipped) {
      return std::ranges::any_of(scene_.processes, &LoggedProcess::has_listener);
    }
    const bool may_pass_regardless =
        scene_.is_recording || std::ranges::any_of(findings_.cases, &Case::cut_short);
    if (explained == scene_.failed() || (explained && may_pass_regardless)) return true;
    if (findings_.cases.size() > 1) note_fallback(scene_.command.name, explained);
    return false;
  }

  void note_fallback(const std::string& name, bool cases_fail) {
    findings_.notes.push_back(
        cases_fail
            ? fmt::format("{} passed although cases in it failed, so it counts as one test.", name)
            : fmt::format("{} failed, but which of its cases did is not clear, so it counts as one "
                          "test. If its harness shows that, set failure_pattern or "
                          "failure_functions under [harness] in culprit.toml.",
                          name));
  }

  /// Returns whether what it adds accounts for a failure of the command.
  bool add_suite(LoggedProcess& process) {
    const bool explained = judge_suite(scene_, process);
    if (explained || !is_suspect(scene_, process) || scene_.processes.size() == 1) {
      for (Case& each : process.cases) findings_.cases.push_back(std::move(each));
      return explained;
    }
    if (process.cases.size() > 1) note_fallback(process.program(), false);
    scene_.fail(findings_.cases.emplace_back(scene_.join({&process, 1}, process.program())),
                process);
    return true;
  }

  Case whole_command() const {
    Case whole = scene_.join(scene_.processes, scene_.command.name);
    whole.kind = Case::Kind::command;
    TestCase& test = whole.result.test;
    test.verdict = scene_.whole.verdict;
    if (!scene_.failed()) return whole;
    for (const LoggedProcess& process : scene_.processes) {
      const std::optional<Mark>& mark = process.whole.failure;
      if (mark && !test.failure) test.failure = scene_.paths.locate(mark->file, mark->number);
    }
    const ProcessResult& result = scene_.attempt.result();
    const std::string& output = scene_.command.expected_output ? result.errors : result.output;
    if (test.verdict == Verdict::failed && has_sanitizer_report(output)) {
      test.verdict = Verdict::crashed;
    }
    test.message = scene_.whole.reason;
    scene_.add_output(test, output);
    test.reproduce = scene_.command.command;
    return whole;
  }

  Scene scene_;
  FoundCases findings_;
};

}  // namespace

bool can_be_divided(const TestCommand& command) {
  return command.harness.split != Split::none && !command.will_fail && !command.expected_output &&
         command.harness.expected_status == 0;
}

FoundCases find_cases(const TestCommand& command, const Attempt& attempt,
                      const Circumstances& circumstances) {
  return Judge(command, attempt, circumstances).run();
}

}  // namespace culprit
