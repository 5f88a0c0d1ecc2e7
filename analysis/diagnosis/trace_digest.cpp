#include "analysis/diagnosis/trace_digest.h"

#include <algorithm>

namespace culprit {

TraceDigest::TraceDigest(Evidence given, const std::vector<std::string>& focus)
    : evidence(std::move(given)) {
  const auto fails = [](const TestResult& result) { return is_failure(result.test.verdict); };
  const auto fails_in_focus = [&](const TestResult& result) {
    return fails(result) && std::ranges::count(focus, result.test.name) > 0;
  };
  const bool any_fails = std::ranges::any_of(evidence.results, fails);
  const bool is_focused = std::ranges::any_of(evidence.results, fails_in_focus);
  BatchLearner learner;
  for (const TestResult& result : evidence.results) {
    if (evidence.stop.stop_requested()) throw Cancelled();
    const bool counts = is_focused ? fails_in_focus(result) : fails(result);
    if (!counts && result.test.verdict != Verdict::passed) continue;
    Trace trace = result.trace ? unpack(*result.trace, evidence.catalog.size()) : Trace();
    // A test that ran none of the product says nothing about any line of it.
    if (!reach.runs_product(trace)) {
      if (counts) untraced.push_back(result.test.name);
    } else if (counts) {
      failing.add_test(trace);
      add_failure(result.test, std::move(trace));
    } else {
      trace = reach.narrow(trace);
      passing.add_test(trace);
      learner.add(trace);
      if (any_fails) passing_values.add_test(trace);
    }
  }
  if (!failures.empty()) ppdg.emplace(learner.finish(decoder));
}

void TraceDigest::add_failure(const TestCase& test, Trace trace) {
  Failure& failure = failures.emplace_back(Failure{.name = test.name,
                                                   .trace = std::move(trace),
                                                   .check = test.failure,
                                                   .message = test.message});
  if (test.verdict == Verdict::crashed) failure.end = Failure::End::crashed;
  if (test.verdict == Verdict::timeout) failure.end = Failure::End::hung;
  if (evidence.last_green != nullptr && evidence.last_green->contains(test.name))
    failure.last_green = unpack(evidence.last_green->at(test.name), evidence.catalog.size());
}

}  // namespace culprit
