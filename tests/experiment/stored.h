// What a run in a scratch project has left in its store.
#pragma once

#include <algorithm>

#include "analysis/pipeline/pipeline.h"
#include "tests/support/scratch.h"

namespace culprit::test {

inline Project project_of(const Scratch& scratch) {
  return {scratch.root(), fs::directory_iterator(scratch.state())->path()};
}

inline Findings findings_of(const Scratch& scratch) {
  return latest_knowledge(project_of(scratch))->findings;
}

inline LineTrials trials_at(const Findings& findings, std::uint32_t line) {
  const auto found = std::ranges::find(findings.lines, line,
                                       [](const LineTrials& each) { return each.line.line; });
  return found != findings.lines.end() ? *found : LineTrials();
}

}  // namespace culprit::test
