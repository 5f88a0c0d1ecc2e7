// How one failing test went: what ran when, what depended on what, and where it failed.
#pragma once

#include <optional>
#include <vector>

#include "analysis/evidence/dependences.h"
#include "analysis/evidence/failure.h"
#include "analysis/evidence/spectrum.h"
#include "analysis/support/dense_table.h"

namespace culprit {

/// Whether the node holds a string of which a good part is in the message.
bool is_quoted(const Vertex& vertex, std::string_view message);

struct Course {
  Course(const Failure& failure, const Spectrum& passing, TraceDecoder& decoder);

  const Failure* failure;
  std::vector<VertexId> vertices;         ///< In order of first execution.
  DenseTable<std::uint32_t> first_visit;  ///< By vertex, from 1; 0 if it never ran.
  DenseTable<std::uint64_t> executions;   ///< By vertex.
  std::vector<Dependence> dependences;
  /// How many visits precede the first failed check, wrong byte of output or crash. Without any of
  /// those, the product failed where it began to word the test's report.
  std::size_t visits_before_failure = 0;
  std::optional<VertexId> last_before_failure;
  /// The stack of the crash, or of an exception that led to the failure; innermost first.
  std::vector<VertexId> stack;
  bool is_exception = false;
};

}  // namespace culprit
