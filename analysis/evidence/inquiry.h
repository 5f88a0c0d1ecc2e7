// What ranking and explaining one group of failures have to go on.
#pragma once

#include <deque>
#include <functional>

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
  const std::function<std::string(const std::string& path)>& read_source;
};

struct Inquiry : Background {
  Inquiry(const Background& background, FailureGroup group);

  /// Macros and templates give one function several graphs. Where passing tests ran only other
  /// graphs, nothing in this one is a surprise, so its facts get the passing tests of their lines.
  Counts counts(Fact kind, std::uint32_t id) const {
    Counts counts = counts_of(kind, id, failing, passing);
    counts.passing += borrowed_[static_cast<std::size_t>(kind)].get(id);
    return counts;
  }
  bool passes_in_other_form(VertexId vertex) const {
    return borrowed_[static_cast<std::size_t>(Fact::vertex)].get(vertex) > 0;
  }
  double score(Fact kind, std::uint32_t id) const { return ochiai(counts(kind, id)); }
  LineId line_of(VertexId vertex) const { return decoder.vertices[vertex].line; }

  /// "line 12" as seen from another vertex of the same file, and otherwise "src/a.c:12".
  std::string place(VertexId vertex, VertexId seen_from) const;

  TraceDecoder& decoder;
  FailureGroup failures;
  Spectrum failing;
  /// Of a few of the failures, spread evenly over them. Each gets an equal share in a signal.
  std::deque<Course> courses;
  std::vector<VertexId> vertices;     ///< All that any of the failures ran.
  std::vector<LineId> lines;          ///< Theirs, each once.
  std::vector<VertexId> line_vertex;  ///< By line, the first of its vertices.
  /// The lines of each function, in the order of the text.
  std::vector<std::vector<LineId>> functions;
  /// By vertex and by line: the best score of any of its configurations or states.
  std::vector<double> surprise;
  std::vector<double> line_surprise;

 private:
  void borrow_passing_tests();

  std::array<DenseTable<std::uint32_t>, static_cast<std::size_t>(Fact::last) + 1> borrowed_;
};

}  // namespace culprit
