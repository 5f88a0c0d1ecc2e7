#include "analysis/runner/testing/verdicts.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/runner/testing/command_verdict.h"
#include "analysis/runner/testing/names.h"
#include "analysis/runner/testing/pattern.h"
#include "analysis/runner/testing/process_cases.h"

namespace culprit {
namespace {

/// Among other commands, one with fewer checks or processes is a small enough case as it is.
constexpr std::size_t fewest_parts = 8;
constexpr std::size_t fewest_assertions = 20;

bool has_sanitizer_report(std::string_view output) {
  static const Pattern report(R"(^SUMMARY: \w+Sanitizer)");
  return report.found_in(output);
}

/// Where most test functions return one kind of value, the other kind means failure.
std::optional<CulpritOutcome> odd_result(const std::vector<Case>& cases) {
  const auto zeros = std::ranges::count(cases, culprit_outcome_returned_zero, &Case::outcome);
  const auto others = std::ranges::count(cases, culprit_outcome_returned_other, &Case::outcome);
  if (zeros == 0 || others == 0 || (zeros == others && zeros > 1)) return {};
  if (zeros == others) return cases.back().outcome;
  return zeros < others ? culprit_outcome_returned_zero : culprit_outcome_returned_other;
}

class Judge {
 public:
  Judge(const TestCommand& command, const Attempt& attempt, const Circumstances& circumstances)
      : command_(command), attempt_(attempt), around_(circumstances) {
    if (!command.harness.failure_pattern.empty()) pattern_.emplace(command.harness.failure_pattern);
  }

  Findings run() {
    read();
    if (!can_be_divided(command_) || !divide()) {
      findings_.cases = {whole_command()};
    } else {
      for (LoggedProcess& process : processes_) findings_.outside.merge(process.outside);
    }
    for (Case& each : findings_.cases) finish(each);
    make_unique_in_command(findings_.cases);
    return std::move(findings_);
  }

 private:
  bool failed() const { return is_failure(whole_.verdict); }

  std::size_t fewest(Split split, std::size_t otherwise) const {
    if (command_.harness.split == split) return 1;
    return command_.harness.split == Split::automatic ? otherwise : SIZE_MAX;
  }
  std::size_t fewest(Split split) const {
    return fewest(split, around_.is_only_command ? 2 : fewest_parts);
  }

  void read() {
    whole_ = judge_command(command_, attempt_, false);
    processes_ = read_logs(attempt_.logs(),
                           {.fewest_checks = fewest(Split::check),
                            .fewest_assertions = fewest(Split::check, fewest_assertions),
                            .may_fail = whole_.verdict != Verdict::passed || around_.is_recording,
                            .stop = around_.stop},
                           around_.catalog, findings_.notes);
    for (std::string& note : findings_.notes) note = command_.name + ": " + note;
    const bool is_partial = std::ranges::any_of(processes_, [](const LoggedProcess& process) {
      return std::ranges::any_of(process.cases, &Case::left_out);
    });
    if (is_partial) whole_ = judge_command(command_, attempt_, true);
  }

  /// Returns false if the command is to be one case.
  bool divide() {
    std::vector<const LoggedProcess*> plain;
    bool has_suites = false;
    for (LoggedProcess& process : processes_) {
      has_suites |= !process.cases.empty();
      // A listener without cases was only asked for a list of them, or had an empty shard.
      if (process.cases.empty() && !(process.has_listener && process.info.exit_status == 0)) {
        plain.push_back(&process);
      }
    }
    if (!has_suites && plain.empty() && around_.is_recording) return true;
    if (!has_suites && plain.size() < fewest(Split::process)) return false;

    bool explained = false;
    for (LoggedProcess& process : processes_) {
      if (!process.cases.empty()) explained |= add_suite(process);
    }
    explained |= add_processes(plain, has_suites);
    if (whole_.verdict == Verdict::skipped) {
      return std::ranges::any_of(processes_, &LoggedProcess::has_listener);
    }
    const bool stopped_quietly = std::ranges::any_of(findings_.cases, &Case::cut_short);
    if (explained == failed() || (explained && (stopped_quietly || around_.is_recording)))
      return true;
    if (findings_.cases.size() > 1) note_fallback(command_.name, explained);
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

  std::uint64_t output_end(const LoggedProcess& process) const {
    return &process == &processes_.back() ? UINT64_MAX : (&process + 1)->info.start.output_size;
  }
  std::string_view output_of(const Case& each) const {
    return output_between(attempt_.output(), each.output_begin, each.output_end);
  }
  bool output_says_failure(const Case& each) const {
    return pattern_ ? pattern_->found_in(output_of(each))
                    : sounds_like_failure(before_summary(output_of(each)));
  }

  const Hang* hang_of(std::uint32_t pid, bool is_last) const {
    const auto found = std::ranges::find_if(attempt_.hangs(), [&](const Hang& hang) {
      return hang.pid == pid || (hang.pid == 0 && is_last);
    });
    return found == attempt_.hangs().end() ? nullptr : &*found;
  }

  /// Returns whether the cases account for a failure of the command.
  bool add_suite(LoggedProcess& process) {
    std::vector<Case>& cases = process.cases;
    const bool is_alone = processes_.size() == 1;
    const bool bad_end = process.info.exit_status != 0;
    const bool suspect = around_.is_recording ? bad_end : failed() && (is_alone || bad_end);
    for (Case& each : cases) {
      each.program = process.program();
      each.result.binaries = process.info.binaries;
      each.output_end = std::min(each.output_end, output_end(process));
      if (!each.left_out) decide(each, process, failed() || suspect);
    }
    // A harness may count a test function that returned at once as failed.
    const auto is_explained = [&] {
      return std::ranges::any_of(cases, [&](const Case& each) {
        return each.fails() || (each.left_out && suspect && (each.failure || each.doubt));
      });
    };
    if (suspect && !process.has_listener && (pattern_ || !is_explained())) guess_failures(cases);
    const bool explained = is_explained();
    if (suspect && !explained && !is_alone) {
      if (cases.size() > 1) note_fallback(process.program(), false);
      findings_.cases.push_back(whole_process(process, process.program(), true));
      return true;
    }
    for (Case& each : cases) {
      if (each.fails()) describe(each, process);
      if (each.kind != Case::Kind::check || each.outcome) {
        each.result.test.definition = around_.paths.locate(each.opening.file, each.opening.number);
      }
      findings_.cases.push_back(each);
      each.result.trace.reset();
    }
    return explained;
  }

  void decide(Case& each, const LoggedProcess& process, bool may_fail) const {
    TestCase& test = each.result.test;
    const bool is_last = &each == &process.cases.back();
    const bool is_forked = each.opening.pid != process.info.pid;
    const bool died = is_last && !is_forked && !process.info.exit_status;
    const Hang* hang = is_last || is_forked ? hang_of(each.opening.pid, died) : nullptr;
    if (hang != nullptr && (each.kind != Case::Kind::listener || !each.outcome)) {
      test.verdict = Verdict::timeout;
      test.message = describe_hang(*hang);
    } else if (each.kind == Case::Kind::listener) {
      constexpr std::array verdicts = {Verdict::passed,  Verdict::failed, Verdict::crashed,
                                       Verdict::skipped, Verdict::passed, Verdict::passed};
      test.verdict = each.outcome ? verdicts.at(*each.outcome) : Verdict::crashed;
    } else if (may_fail && died && (!each.outcome || !each.failure)) {
      test.verdict = Verdict::crashed;
    } else if (may_fail && each.failure) {
      test.verdict = Verdict::failed;
    } else if (each.counted_as_skipped) {
      test.verdict = Verdict::skipped;
    } else if (may_fail && is_forked && !each.outcome) {
      test.verdict = Verdict::crashed;
    }
    each.cut_short = is_last && !is_forked && each.kind != Case::Kind::check &&
                     (!each.outcome || (test.verdict != Verdict::failed && each.fails()));
  }

  /// Tries the weaker clues in turn.
  void guess_failures(std::vector<Case>& cases) const {
    const auto blame = [&](const auto& clue) {
      for (Case& each : cases) {
        if (each.verdict() != Verdict::passed || each.left_out || !clue(each)) continue;
        each.result.test.verdict = Verdict::failed;
      }
      return std::ranges::any_of(cases, &Case::fails);
    };
    const auto by_output = [&](const Case& each) { return output_says_failure(each); };
    const auto odd = odd_result(cases);
    if (pattern_ && blame(by_output)) return;
    if (blame([](const Case& each) { return each.doubt.has_value(); })) return;
    const auto unfinished = [](const Case& each) { return !each.outcome; };
    if (blame([&](const Case& each) { return unfinished(each) && by_output(each); })) return;
    if (blame(unfinished)) return;
    if (blame([&](const Case& each) { return odd && each.outcome == odd; })) return;
    blame(by_output);
  }

  std::string how_it_ended(const LoggedProcess& process) const {
    if (process.info.exit_status)
      return fmt::format("Exited with status {}.", *process.info.exit_status);
    return whole_.verdict == Verdict::crashed ? whole_.reason : "It ended abruptly.";
  }

  void describe(Case& each, const LoggedProcess& process) const {
    TestCase& test = each.result.test;
    const std::optional<Mark>& mark = each.failure ? each.failure : each.doubt;
    if (mark) test.failure = around_.paths.locate(mark->file, mark->number);
    std::string_view text = output_of(each);
    if (mark && !mark->text.empty() && test.verdict == Verdict::failed) {
      text = mark->text;
    } else if (each.kind != Case::Kind::listener) {
      const std::string_view own = before_summary(text);
      const std::string_view report =
          test.failure && !sounds_like_failure(own)
              ? report_on(attempt_.result().output, test.failure->file, test.failure->line)
              : std::string_view();
      text = report.empty() ? own : report;
    }
    if (!each.outcome && has_sanitizer_report(text)) test.verdict = Verdict::crashed;
    const bool ended = each.cut_short && !each.outcome && test.verdict == Verdict::crashed;
    if (ended) test.message = how_it_ended(process);
    add_output(test, text);
    test.reproduce = reproduce(process, each.opening.text);
  }

  void add_output(TestCase& test, std::string_view text) const {
    const std::string message = around_.paths.message(text);
    test.message = around_.paths.relative(test.message);
    test.message += (test.message.empty() || message.empty() ? "" : "\n") + message;
    if (!test.failure) test.failure = around_.paths.find_in(message);
  }

  /// The whole command where the process alone would lack its input, or where it is all there is.
  Command reproduce(const LoggedProcess& process, const std::string& selector) const {
    Command command = command_.command;
    const bool is_alone = processes_.size() == 1 && (selector.empty() || process.cases.size() == 1);
    const bool from_file = process.origin.file.starts_with('/');
    if (is_alone || process.info.arguments.empty() || (!from_file && selector.empty()))
      return command;
    command.arguments = process.info.arguments;
    command.directory = process.info.directory;
    command.input.reset();
    if (from_file && !process.origin.file.starts_with("/dev/")) command.input = process.origin.file;
    if (selector.empty()) return command;
    const std::string option = selector.substr(0, selector.find('=') + 1);
    std::erase_if(command.arguments, [&](const std::string& argument) {
      return option.starts_with("--") && argument.starts_with(option);
    });
    command.arguments.push_back(selector);
    return command;
  }

  Case whole_process(const LoggedProcess& process, const std::string& name, bool fails) const {
    Case whole = {.kind = Case::Kind::process,
                  .result = {.test = {.name = name}, .binaries = process.info.binaries},
                  .program = process.program(),
                  .has_values = failed() || around_.is_recording,
                  .output_begin = process.info.start.output_size,
                  .output_end = output_end(process)};
    if (process.trace) {
      whole.result.trace = process.trace;
    } else if (const auto trace = whole_trace({&process, 1}, around_.catalog)) {
      whole.result.trace = pack(*trace, Values::keep);
    }
    if (fails) fail_process(whole, process);
    return whole;
  }

  void fail_process(Case& whole, const LoggedProcess& process) const {
    TestCase& test = whole.result.test;
    const Hang* hang = hang_of(process.info.pid, false);
    test.verdict = hang != nullptr            ? Verdict::timeout
                   : process.info.exit_status ? Verdict::failed
                                              : Verdict::crashed;
    if (process.info.exit_status != 0) {
      test.message = hang != nullptr ? describe_hang(*hang) : how_it_ended(process);
    }
    if (process.failure)
      test.failure = around_.paths.locate(process.failure->file, process.failure->number);
    add_output(test, before_summary(output_of(whole)));
    test.reproduce = reproduce(process, "");
  }

  /// Returns whether any failed.
  bool add_processes(const std::vector<const LoggedProcess*>& plain, bool has_suites) {
    const std::size_t first = findings_.cases.size();
    const std::vector<std::string> names = name_processes(plain, around_.paths);
    std::vector<ProcessClues> clues;
    for (std::size_t i = 0; i < plain.size(); ++i) {
      const LoggedProcess& process = *plain[i];
      const Case& added = findings_.cases.emplace_back(whole_process(process, names[i], false));
      // The status and the output of a driver are those of the cases that it starts.
      clues.push_back(
          {.crashed = !process.info.exit_status,
           .exited_with_error = !process.has_children && process.info.exit_status != 0,
           .output_says_failure = failed() && !process.has_children && output_says_failure(added)});
    }
    if (!failed() || plain.empty()) return false;
    std::vector<bool> blamed;
    if (pattern_ || has_suites) {
      for (const ProcessClues& each : clues) {
        blamed.push_back(each.crashed || each.output_says_failure ||
                         (!pattern_ && each.exited_with_error && !around_.is_recording));
      }
    } else {
      blamed = blame_processes(clues, summed_up_failures(attempt_.result().output));
    }
    for (std::size_t i = 0; i < blamed.size(); ++i) {
      if (blamed[i]) fail_process(findings_.cases[first + i], *plain[i]);
    }
    return std::ranges::count(blamed, true) > 0;
  }

  Case whole_command() const {
    Case whole = {.result = {.test = {.name = command_.name, .verdict = whole_.verdict}},
                  .has_values = failed()};
    TestCase& test = whole.result.test;
    std::set<std::string> binaries;
    for (const LoggedProcess& process : processes_) {
      binaries.insert(process.info.binaries.begin(), process.info.binaries.end());
      if (failed() && process.failure && !test.failure) {
        test.failure = around_.paths.locate(process.failure->file, process.failure->number);
      }
    }
    whole.result.binaries.assign(binaries.begin(), binaries.end());
    if (processes_.size() == 1 && processes_[0].trace) {
      whole.result.trace = processes_[0].trace;
    } else if (const auto trace = whole_trace(processes_, around_.catalog)) {
      whole.result.trace = pack(*trace, failed() ? Values::keep : Values::drop);
    }
    if (!failed()) return whole;
    const ProcessResult& result = attempt_.result();
    const std::string& output = command_.expected_output ? result.errors : result.output;
    if (test.verdict == Verdict::failed && has_sanitizer_report(output))
      test.verdict = Verdict::crashed;
    test.message = whole_.reason;
    add_output(test, output);
    test.reproduce = command_.command;
    return whole;
  }

  void finish(Case& each) const {
    each.result.test.command = command_.name;
    std::optional<PackedTrace>& trace = each.result.trace;
    if (trace && each.has_values && !each.fails()) {
      trace = pack(unpack(*trace, around_.catalog.size()), Values::drop);
    }
  }

  const TestCommand& command_;
  const Attempt& attempt_;
  const Circumstances& around_;
  std::optional<Pattern> pattern_;
  CommandVerdict whole_;
  std::vector<LoggedProcess> processes_;
  Findings findings_;
};

}  // namespace

bool can_be_divided(const TestCommand& command) {
  return command.harness.split != Split::none && !command.will_fail && !command.expected_output;
}

Findings find_cases(const TestCommand& command, const Attempt& attempt,
                    const Circumstances& circumstances) {
  return Judge(command, attempt, circumstances).run();
}

}  // namespace culprit
