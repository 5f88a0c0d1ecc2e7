// Tells a hang from a test that tracing has made slow, one case at a time.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "analysis/runtime/board.h"
#include "analysis/support/files.h"

namespace culprit {

struct TimeLimit {
  double seconds = 0;
  /// How many times slower tracing may make code. Time spent computing counts for that much less.
  double slowdown = 1;
};

struct Hang {
  std::uint32_t pid = 0;  ///< The process that was ended, or 0 for the whole command.
  double seconds = 0;
  bool ran_out_of_memory = false;
  bool ran_away = false;  ///< It did far more work than when it last passed.
};

class Watchdog {
 public:
  static constexpr std::chrono::milliseconds interval{50};

  /// How many probes fired when the case of this name last passed, if that is known. The name is
  /// empty outside any case. May be null.
  using UsualWork = std::function<std::optional<std::uint64_t>(const std::string&)>;

  Watchdog(fs::path board, fs::path logs, fs::path output, std::optional<TimeLimit> limit,
           UsualWork usual_work);

  CulpritBoard board() const;

  /// Call it every interval. It ends a process that hangs, so that a script can go on to its next
  /// case, and returns false when the whole command must end.
  bool allows_more();

  const std::vector<Hang>& hangs() const { return hangs_; }

 private:
  using Clock = std::chrono::steady_clock;

  /// The time since the board last showed a step.
  struct Stretch {
    double elapsed = 0;
    double computing = 0;
    double looked_at = 0;
    double progressed_at = 0;
    double counted_at = 0;
    std::uint64_t progress = 0;
    bool follows_hang = false;
  };

  bool is_overdue() const;
  bool is_running_away(const CulpritBoard& now);
  std::vector<fs::path> logs_of(int pid) const;
  std::uint64_t measure_progress(int pid) const;
  bool end_process(int pid) const;

  fs::path board_;
  fs::path logs_;
  fs::path output_;
  std::optional<TimeLimit> limit_;
  UsualWork usual_work_;
  Clock::time_point last_tick_ = Clock::now();
  std::uint32_t steps_ = 0;
  double processor_seconds_ = 0;
  Stretch stretch_;
  std::vector<Hang> hangs_;
};

}  // namespace culprit
