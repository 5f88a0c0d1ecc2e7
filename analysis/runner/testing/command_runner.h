// Runs one command to its end: again and again, if crashes and hangs cut it short.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

#include "analysis/runner/project.h"
#include "analysis/runner/testing/verdicts.h"

namespace culprit {

struct CommandRun : FoundCases {
  double seconds = 0;
  /// What a fixture's set-up left running lives as long as this.
  std::shared_ptr<void> survivors;

  bool passed() const;
  bool is_partial() const;
};

/// Thread-safe.
class CommandRunner {
 public:
  /// The number of cases begun, the number expected if that is known, and the current one.
  using OnProgress = std::function<void(std::size_t, std::size_t, const std::string&)>;

  CommandRunner(const Project& project, Catalog& catalog, bool has_one_command,
                std::optional<double> timeout_seconds, Watchdog::UsualWork usual_work = {});

  CommandRun run(const TestCommand& command, Selection plan, const std::stop_token& stop,
                 const OnProgress& on_progress = {});

  /// Once, in the foreground.
  CommandRun record(const TestCommand& command, const std::stop_token& stop, int& exit_status);

 private:
  TimeLimit limit_for(const TestCommand& command) const;
  Watchdog::UsualWork usual_work_in(const TestCommand& command) const;
  bool can_hurry(const TimeLimit& limit);
  /// False if a hurried attempt stopped a test that is not stuck where others were.
  bool accept_hangs(const std::vector<Case>& cases, bool hurried);

  Stations stations_;
  SourcePaths paths_;
  Catalog& catalog_;
  bool has_one_command_;
  std::optional<double> timeout_seconds_;
  Watchdog::UsualWork usual_work_;
  std::mutex mutex_;
  /// Where tests were stuck after the full wait.
  std::multiset<FunctionId> hangs_;
};

}  // namespace culprit
