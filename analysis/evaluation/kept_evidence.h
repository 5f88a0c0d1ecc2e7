// What is kept of a case's run: enough to rank it again without building or testing.
#pragma once

#include <memory>
#include <string>

#include "analysis/diagnosis/diagnose.h"
#include "analysis/evaluation/bench.h"

namespace culprit::evaluation {

struct KeptEvidence {
  /// Why the bug cannot be scored. If this is empty, there is knowledge with a failing test.
  std::string left_out;
  /// Of the tests that count.
  std::unique_ptr<Knowledge> knowledge = std::make_unique<Knowledge>();
  Texts sources;
  std::uint64_t milliseconds = 0;  ///< To build and test the buggy program.

  /// Refers to this object.
  Evidence evidence(const std::stop_token& stop) const;
};

std::string encode_evidence(const KeptEvidence& kept);

/// Throws Error if the bytes are damaged, or were written when graphs or results had other fields.
KeptEvidence decode_evidence(std::string_view bytes);

}  // namespace culprit::evaluation
