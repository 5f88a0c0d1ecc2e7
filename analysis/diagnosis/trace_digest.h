// What the traces come to before any line is ranked. Reading them is most of the work in a large
// project, so it is done once however often experiments change the ranking.
#pragma once

#include "analysis/diagnosis/reach.h"
#include "analysis/evidence/inquiry.h"

namespace culprit {

/// Refers to what the evidence refers to. Only one thread may use it at a time.
class TraceDigest {
 public:
  /// If any test of the focus fails, other failing tests are left out.
  TraceDigest(Evidence evidence, const std::vector<std::string>& focus);
  TraceDigest(const TraceDigest&) = delete;
  TraceDigest& operator=(const TraceDigest&) = delete;

  const Evidence evidence;
  TraceDecoder decoder{evidence.program, evidence.catalog};
  Reach reach{evidence};
  Spectrum passing{decoder};
  Spectrum failing{decoder};
  ValueProfile passing_values{decoder};
  std::vector<Failure> failures;
  std::vector<std::string> untraced;  ///< Failing tests that ran none of the product.
  std::optional<Ppdg> ppdg;           ///< Absent without failures.

 private:
  void add_failure(const TestCase& test, Trace trace);
};

}  // namespace culprit
