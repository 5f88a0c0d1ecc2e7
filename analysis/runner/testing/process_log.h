// Divides the logs of one attempt into processes and their cases, and packs each trace.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "analysis/runner/testing/case.h"

namespace culprit {

struct LoggedProcess {
  fs::path log;
  ProcessInfo info;
  Mark origin;  ///< Its culprit_mark_process.
  bool has_listener = false;
  bool has_children = false;
  bool damaged = false;
  std::vector<Case> cases;
  /// If it has no cases, its trace and the first failure that its harness noted.
  Case whole;
  /// What ran outside its cases.
  std::set<FunctionId> outside;
  /// The logs of the descendants that count as part of its cases.
  std::vector<fs::path> absorbed;

  std::string program() const;
};

struct ReadOptions {
  /// With fewer checks, or fewer lines of assertions, a process is not divided by them.
  std::size_t fewest_checks = 0;
  std::size_t fewest_assertions = 0;
  /// Whether a case without a listener may have failed, and so may need its values.
  bool may_fail = true;
  std::stop_token stop;
};

/// In order of starting. Adds a note for each log that is damaged.
std::vector<LoggedProcess> read_logs(const std::vector<fs::path>& logs, const ReadOptions& options,
                                     Catalog& catalog, std::vector<std::string>& notes);

/// The trace of the processes together. Absent if there are none, or if a part is missing.
std::optional<Trace> whole_trace(std::span<const LoggedProcess> processes, Catalog& catalog);

}  // namespace culprit
