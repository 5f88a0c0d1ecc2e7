// One start of a test command, with the logs and the output that it leaves.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/runner/test_command.h"
#include "analysis/runner/testing/stations.h"
#include "analysis/runner/testing/watchdog.h"
#include "analysis/support/mapped_file.h"

namespace culprit {

/// Which cases to run. Harnesses that cannot choose run them all.
struct Selection {
  std::set<std::string> never;
  std::set<std::string> spare;
  std::set<std::string> only;
  std::set<std::string> last;        ///< Those that follow all of these need not run.
  std::vector<std::string> filter;   ///< Name patterns.
  std::vector<std::string> exclude;  ///< Name patterns.
};

/// The file that runtime/board.h describes, as it is when a command starts.
std::string board_bytes(const HarnessRules& rules, const Selection& plan);

struct AttemptOptions {
  Stations& stations;
  Selection plan;
  std::optional<TimeLimit> limit;
  Watchdog::UsualWork usual_work;
  bool foreground = false;
  std::stop_token stop;
  /// Called now and then while the command runs, and at its end.
  std::function<void(const CulpritBoard&)> on_progress;
};

class Attempt {
 public:
  /// Runs the command. One that cannot be started counts as having exited with 127.
  Attempt(const TestCommand& command, const AttemptOptions& options);
  ~Attempt();

  const ProcessResult& result() const { return result_; }
  const std::vector<Hang>& hangs() const { return hangs_; }
  std::vector<fs::path> logs() const { return station_->list_logs(); }

  /// All the output. In a flood its middle is zeros.
  std::string_view output() const { return output_ ? output_->bytes() : std::string_view(); }

 private:
  Stations& stations_;
  std::unique_ptr<Station> station_;
  ProcessResult result_;
  std::vector<Hang> hangs_;
  std::optional<MappedFile> output_;
};

}  // namespace culprit
