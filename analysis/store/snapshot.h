// All that is known about a project's tests at one time.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "analysis/program/unit.h"
#include "analysis/runner/test_result.h"

namespace culprit {

/// Content hashes by relative path.
using FileHashes = std::map<std::string, std::uint64_t>;

/// An instrumented program or shared library.
struct Binary {
  std::uint64_t stamp = 0;           ///< Changes whenever the file is written.
  std::vector<std::uint64_t> units;  ///< Sorted keys of Program::units.

  bool operator==(const Binary&) const = default;
  CULPRIT_FIELDS(stamp, units)
};

/// How a test command last ran.
struct CommandRecord {
  /// A hash of the command and of everything outside the project that its tests may depend on.
  std::uint64_t fingerprint = 0;
  /// Every case of the command is among the results.
  bool complete = false;
  /// Sorted functions that ran in its processes but in none of its cases, such as main().
  std::vector<FunctionId> outside_cases;

  CULPRIT_FIELDS(fingerprint, complete, outside_cases)
};

/// The part of a snapshot that is quick to read.
struct Manifest {
  /// Results come from `culprit run` alone, so that a later run may reuse them.
  bool reusable = false;
  /// The diagnosis may draw on green traces.
  bool uses_history = true;
  /// The user's files on which the verdicts rest.
  FileHashes files;
  /// Nanoseconds since the epoch. A file last written before then still has its hash.
  std::uint64_t files_read_at = 0;
  std::uint64_t layout = 0;  ///< As in Build.
  /// Data files that the build wrote.
  FileHashes products;
  /// By path. The names of imported binaries are not paths.
  std::map<std::string, Binary> binaries;
  std::map<std::string, CommandRecord> commands;
  std::vector<std::string> configure_arguments;
  /// The name patterns to which the run was limited.
  std::vector<std::string> filter;
};

struct KeptResult {
  TestResult result;
  /// Left out by a filter: good enough to reuse, but no part of the diagnosis.
  bool hidden = false;
  /// Failed in one merged run and passed in another.
  bool disputed = false;
};

/// The last passing trace of a test that does not pass now, or that has not run lately.
struct GreenTrace {
  PackedTrace trace;
  std::uint32_t absences = 0;  ///< Updates in a row that had no result for the test.
};

/// Its traces are numbered by a Catalog that is kept beside it.
struct Snapshot {
  Manifest manifest;
  /// Also holds functions of no unit, which earlier traces need.
  Program program;
  std::map<std::string, KeptResult> tests;
  std::map<std::string, GreenTrace> green;
};

inline void throw_if_stopped(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Cancelled();
}

/// The results that a diagnosis rests on, sorted by name.
std::vector<TestResult> take_shown_results(Snapshot& snapshot);

/// The units of the binaries that those results ran, with their functions.
Program tested_program(const Snapshot& snapshot);

struct History {
  /// Of the shown tests that fail now, unless they have also passed with the same sources.
  std::map<std::string, PackedTrace> last_green;
  /// The functions in those traces that the tested program lacks. It has no units.
  Program retired;
};

/// Empty if the snapshot is not to use history.
History history_of(const Snapshot& snapshot, const Program& tested, const Catalog& catalog);

/// Copies units and their functions. A function that `to` has already stays as it is.
void copy_units(const Program& from, const std::vector<std::uint64_t>& keys, Program& to);

/// The passing traces of a snapshot, whether current or not.
std::map<std::string, GreenTrace> green_traces(const Snapshot& snapshot);

/// Keeps those of the earlier green traces that the snapshot has no newer one for. A test without
/// a result has been removed if the snapshot is `complete`, and is otherwise given some time.
void keep_green_traces(Snapshot& snapshot, std::map<std::string, GreenTrace> earlier,
                       bool complete);

/// Carries traces from one catalog to another, which gains only the observations that they make.
class Renumbering {
 public:
  Renumbering(const Catalog& from, Catalog& to) : from_(from), to_(to), ids_(from.size()) {}

  PackedTrace operator()(const PackedTrace& packed);

 private:
  ObservationId renumber(ObservationId id);

  const Catalog& from_;
  Catalog& to_;
  std::vector<std::optional<ObservationId>> ids_;
};

}  // namespace culprit
