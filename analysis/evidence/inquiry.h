// What ranking and explaining one group of failures have to go on.
#pragma once

#include <deque>

#include "analysis/evidence/course.h"
#include "analysis/evidence/failure_groups.h"
#include "analysis/evidence/value_profile.h"
#include "analysis/ppdg/ppdg.h"
#include "analysis/program/findings.h"

namespace culprit {

/// What the passing tests have taught.
struct Background {
  const Ppdg& ppdg;
  const Spectrum& passing;
  const ValueProfile& passing_values;
  /// Holds the functions of last green traces that the program no longer has. May be null.
  const Program* retired = nullptr;
  const Program& program;
  const Findings* findings = nullptr;  ///< Null before any experiment.
};

struct Inquiry : Background {
  Inquiry(const Background& background, FailureGroup group);

  Counts counts(Fact kind, std::uint32_t id) const { return counts_of(kind, id, failing, passing); }
  double score(Fact kind, std::uint32_t id) const { return ochiai(counts(kind, id)); }
  LineId line_of(VertexId vertex) const { return decoder.vertices[vertex].line; }

  /// "line 12" as seen from another vertex of the same file, and otherwise "src/a.c:12".
  std::string place(VertexId vertex, VertexId seen_from) const;

  TraceDecoder& decoder;
  FailureGroup failures;
  Spectrum failing;
  /// Of a few of the failures, spread evenly over them. Each gets an equal share in a signal.
  std::deque<Course> courses;
  std::vector<VertexId> vertices;  ///< All that any of the failures ran.
  /// By vertex and by line: the best score of any of its configurations or states.
  std::vector<double> surprise;
  std::vector<double> line_surprise;
};

}  // namespace culprit
