// The one result that every front end shows. All text is plain and may hold any of the user's
// bytes.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/program/change.h"
#include "analysis/runner/test_result.h"

namespace culprit {

enum class Method { fused, tpp, rankcp, ochiai, tarantula, dstar, op2, last = op2 };

inline constexpr std::array<std::string_view, 7> method_names = {
    "fused", "tpp", "rankcp", "ochiai", "tarantula", "dstar", "op2"};

inline std::string_view to_string(Method method) {
  return method_names[static_cast<std::size_t>(method)];
}

/// Whether the method weighs all kinds of evidence with a model.
inline bool is_learned(Method method) { return method == Method::fused || method == Method::tpp; }

/// Throws Error if there is no method of that name.
Method parse_method(std::string_view name);

/// What `fused` combines. A kind of evidence gives each line one or more signals.
std::vector<std::string_view> evidence_kinds();
std::vector<std::string_view> signal_names();

/// A row of the seen-against-expected table.
struct Behaviour {
  std::string state;    ///< "head_ == slots_.size()"
  std::string context;  ///< The states of its parents: "head_ from line 40"; may be empty.
  std::uint64_t failing_count = 0;  ///< Executions in the failing test that is explained.
  std::uint64_t passing_count = 0;  ///< Executions in all passing tests.
  double probability = 0;           ///< Of the state in this context, in passing tests.
  bool suspicious = false;          ///< The row that RankCP picked.
};

/// A value from the failing run, with the source text that it belongs to.
struct ShownValue {
  std::string name;
  std::string value;
};

struct ChainStep {
  Location location;
  std::string message;
};

/// Identifies the suspicious execution of a line to the runtime.
struct Execution {
  std::string test;
  Observation observation;
};

struct Explanation {
  /// What happened, what passing tests did instead, and where the operands came from.
  std::vector<std::string> sentences;
  std::vector<Behaviour> behaviours;
  std::vector<ShownValue> values;
  /// From the operands' definitions, past the suspect, to the failing check.
  std::vector<ChainStep> chain;
  std::uint32_t origins = 0;  ///< How many steps of the chain come before the suspect.
  std::optional<Execution> execution;
};

/// An edit of product code under which the failing tests pass and no test was seen to break.
struct Fix {
  std::uint32_t number = 0;  ///< From 1, in the order of the suspects.
  std::string file;
  std::uint64_t file_hash = 0;  ///< The content_hash of the text that the edits are for.
  std::vector<Edit> edits;
  std::string summary;  ///< One line: "head_ >= slots_.size()", "delete free(p);".
  std::string diff;     ///< For patch -p1.
  /// This very text was compiled, and every test that passed before still does.
  bool verified = false;
  /// The failing tests that it leaves, which belong to other groups or are out of focus.
  std::vector<std::string> still_failing;
};

/// What one kind of evidence does to a line's odds, against those of an average line.
struct Weighing {
  std::string kind;   ///< One of evidence_kinds().
  std::string label;  ///< The same, for people.
  double factor = 1;  ///< Below 1, it speaks for the line's innocence.
};

struct Suspect {
  Location location;  ///< The statement or condition. Its first line is the suspect's line.
  std::string function;
  std::string source;  ///< The line's text, trimmed.
  double probability = 0;
  double score = 0;  ///< The method's own measure.
  std::uint32_t failing_tests = 0;
  std::uint32_t passing_tests = 0;
  std::uint32_t group = 0;  ///< The one of Diagnosis::groups that it explains best.
  /// With DiagnosisOptions::keep_signals, the value of each of signal_names().
  std::vector<float> signals;
  std::optional<Explanation> explanation;  ///< The best suspects have one.
  std::vector<Weighing> evidence;  ///< With an explanation: what weighed most, strongest first.
  std::vector<Fix> fixes;          ///< Best first.

  std::uint32_t line() const { return location.range.begin.line; }
};

/// A line as Suspect::source has it.
std::string shown_source(std::string_view line);

/// The explanation as one paragraph, or how many tests ran the line if it has none.
std::string summary_of(const Suspect& suspect);

/// "experiments x40, coverage x6.1, kind of statement x0.5"; empty if nothing was weighed.
std::string evidence_summary(const Suspect& suspect);

/// A product function that some test reached.
struct FunctionSummary {
  std::string name;
  Location location;
  double probability = 0;  ///< The sum over its lines.
  std::uint32_t failing_tests = 0;
  std::uint32_t passing_tests = 0;
};

struct Diagnosis {
  Method method = Method::fused;
  std::vector<TestCase> tests;
  /// The names of the failing tests, divided by likely cause.
  std::vector<std::vector<std::string>> groups;
  std::vector<Suspect> suspects;           ///< Best first, one per line.
  std::vector<FunctionSummary> functions;  ///< Likeliest first.
  std::vector<std::string> notes;          ///< Caveats, such as thin evidence.
  std::uint32_t experiments = 0;           ///< How many changes were tried.
  /// The content_hash of each source file as it was tested.
  std::map<std::string, std::uint64_t> sources;
  /// Files that have changed since, so that the verdicts may no longer hold.
  std::vector<std::string> stale_files;
};

struct DiagnosisOptions {
  Method method = Method::fused;
  std::string
      model;  ///< A file from `culprit train`, or empty for the one that Culprit comes with.
  std::size_t explained = 50;  ///< How many of the best suspects get an explanation.
  std::optional<SourceLine> also_explain;
  std::vector<SourceLine> dismissed;  ///< Lines that the user has ruled out.
  /// If any of these tests fails, other failing tests are left out of the evidence.
  std::vector<std::string> focus;

  /// Kinds of evidence that `fused` is to do without, from evidence_kinds().
  std::vector<std::string> without;
  bool keep_signals = false;

  bool operator==(const DiagnosisOptions&) const = default;
};

}  // namespace culprit
