#include "analysis/runner/testing/suite_cases.h"

#include <algorithm>

namespace culprit {
namespace {

void decide(const Scene& scene, Case& each, const LoggedProcess& process, bool may_fail) {
  TestCase& test = each.result.test;
  const bool is_last = &each == &process.cases.back();
  const bool is_forked = each.opening.pid != process.info.pid;
  const bool died = is_last && !is_forked && !process.info.exit_status;
  const Hang* hang = is_last || is_forked ? scene.hang_of(each.opening.pid, died) : nullptr;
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

/// Where most test functions return one kind of value, the other kind means failure.
std::optional<CulpritOutcome> odd_result(const std::vector<Case>& cases) {
  const auto zeros = std::ranges::count(cases, culprit_outcome_returned_zero, &Case::outcome);
  const auto others = std::ranges::count(cases, culprit_outcome_returned_other, &Case::outcome);
  if (zeros == 0 || others == 0 || (zeros == others && zeros > 1)) return {};
  if (zeros == others) return cases.back().outcome;
  return zeros < others ? culprit_outcome_returned_zero : culprit_outcome_returned_other;
}

/// Tries the weaker clues in turn.
void guess_failures(const Scene& scene, std::vector<Case>& cases) {
  const auto blame = [&](const auto& clue) {
    for (Case& each : cases) {
      if (each.verdict() != Verdict::passed || each.left_out || !clue(each)) continue;
      each.result.test.verdict = Verdict::failed;
    }
    return std::ranges::any_of(cases, &Case::fails);
  };
  const auto by_output = [&](const Case& each) { return scene.output_says_failure(each); };
  const auto odd = odd_result(cases);
  if (scene.failure_pattern && blame(by_output)) return;
  if (blame([](const Case& each) { return each.doubt.has_value(); })) return;
  const auto unfinished = [](const Case& each) { return !each.outcome; };
  if (blame([&](const Case& each) { return unfinished(each) && by_output(each); })) return;
  if (blame(unfinished)) return;
  if (blame([&](const Case& each) { return odd && each.outcome == odd; })) return;
  blame(by_output);
}

void describe(const Scene& scene, Case& each, const LoggedProcess& process) {
  TestCase& test = each.result.test;
  const std::optional<Mark>& mark = each.failure ? each.failure : each.doubt;
  if (mark) test.failure = scene.paths.locate(mark->file, mark->number);
  std::string_view text = scene.output_of(each);
  if (mark && !mark->text.empty() && test.verdict == Verdict::failed) {
    text = mark->text;
  } else if (each.kind != Case::Kind::listener) {
    const std::string_view own = before_summary(text);
    const std::string_view report =
        test.failure && !sounds_like_failure(own)
            ? report_on(scene.attempt.result().output, test.failure->file, test.failure->line)
            : std::string_view();
    text = report.empty() ? own : report;
  }
  if (!each.outcome && has_sanitizer_report(text)) test.verdict = Verdict::crashed;
  const bool ended = each.cut_short && !each.outcome && test.verdict == Verdict::crashed;
  if (ended) test.message = scene.how_it_ended(process);
  scene.add_output(test, text);
  test.reproduce = scene.reproduce(process, each.opening.text);
}

}  // namespace

bool is_suspect(const Scene& scene, const LoggedProcess& process) {
  const bool ended_badly = process.info.exit_status != 0;
  if (scene.is_recording) return ended_badly;
  return scene.failed() && (ended_badly || scene.processes.size() == 1);
}

bool judge_suite(const Scene& scene, LoggedProcess& process) {
  std::vector<Case>& cases = process.cases;
  const bool suspect = is_suspect(scene, process);
  for (Case& each : cases) {
    each.program = process.program();
    each.result.binaries = process.info.binaries;
    each.output_end = std::min(each.output_end, scene.output_end(process));
    if (each.left_out) continue;
    each.result.test.definition = scene.paths.locate(each.opening.file, each.opening.number);
    decide(scene, each, process, scene.failed() || suspect);
  }
  // A harness may count a test function that returned at once as failed.
  const auto is_explained = [&] {
    return std::ranges::any_of(cases, [&](const Case& each) {
      return each.fails() || (each.left_out && suspect && (each.failure || each.doubt));
    });
  };
  if (suspect && !process.has_listener && (scene.failure_pattern || !is_explained())) {
    guess_failures(scene, cases);
  }
  for (Case& each : cases) {
    if (each.fails()) describe(scene, each, process);
  }
  return is_explained();
}

}  // namespace culprit
