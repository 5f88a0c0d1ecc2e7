// Tries small changes to the suspects, to see which make the failing tests pass.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "analysis/diagnosis/diagnose.h"
#include "analysis/program/effort.h"
#include "analysis/runner/build.h"
#include "analysis/store/snapshot.h"

namespace culprit {

/// A project that has been built and tested, and whose private copy nobody else is changing.
struct Specimen {
  const Project& project;
  const Build& build;
  const std::map<std::string, Binary>& binaries;
  Evidence evidence;
  DiagnosisOptions options;   ///< Its focus, its dismissals and its model steer the experiments.
  bool has_all_tests = true;  ///< If not, no fix can be verified.
};

/// Gets the findings so far whenever they have grown. Calls never overlap.
using OnFindings = std::function<void(const Findings&)>;

/// Where experiments are impossible, the findings have a note that says why. Throws Cancelled when
/// stopped.
Findings run_experiments(const Specimen& specimen, const Effort& effort,
                         const OnFindings& on_findings, const Monitor& monitor);

/// Verifies or rejects each fix that is not yet verified, however long that takes.
Findings verify_findings(const Specimen& specimen, const Findings& findings,
                         const OnFindings& on_findings, const Monitor& monitor);

}  // namespace culprit
