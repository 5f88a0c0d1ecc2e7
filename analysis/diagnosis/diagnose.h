// From traces and verdicts to ranked, explained lines.
#pragma once

#include <functional>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "analysis/diagnosis/diagnosis.h"
#include "analysis/program/findings.h"
#include "analysis/program/unit.h"
#include "analysis/tpp/suspects.h"

namespace culprit {

class TraceDigest;

/// All that is known about a project's tests at one time.
struct Evidence {
  const Program& program;
  const Catalog& catalog;
  const std::vector<TestResult>& results;  ///< Sorted by name.
  /// A source file's text as it was tested, or empty if that is lost.
  std::function<std::string(const std::string& path)> read_source;
  std::stop_token stop = {};  ///< Makes diagnose throw Cancelled.
  /// The last passing trace of tests that fail now, and the functions that only those traces have.
  const std::map<std::string, PackedTrace>* last_green = nullptr;
  const Program* retired = nullptr;
  const Findings* findings = nullptr;  ///< Null before any experiment.
  /// If set, it spares reading the traces again. It must have been made for the same focus.
  TraceDigest* digest = nullptr;
};

/// The result depends on neither the catalog's numbering nor the order in which tests ran.
Diagnosis diagnose(const Evidence& evidence, const DiagnosisOptions& options);

/// What a model would be shown for one group of failures.
struct DescribedCause {
  tpp::Suspects suspects;
  std::vector<Location> lines;
};

std::vector<DescribedCause> describe_causes(const Evidence& evidence);

}  // namespace culprit
