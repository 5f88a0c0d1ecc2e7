#include "analysis/runner/testing/watchdog.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <utility>

#include "analysis/runtime/log_format.h"
#include "analysis/support/words.h"
#include "analysis/trace/log_reader.h"

namespace culprit {
namespace {

constexpr double most_seconds_for_slowdown = 60;
constexpr double most_limits_while_progressing = 5;
constexpr double seconds_to_recover = 5;
constexpr double longest_seconds_between_looks = 0.5;
/// A test that used to pass is taken to hang after this much computing and this much more work.
constexpr double seconds_to_run_away = 3;
constexpr std::uint64_t runaway_factor = 1000;
/// Past these, more steps or more output look like an endless loop and not like progress.
constexpr std::uint32_t most_steps = 200'000;
constexpr std::uintmax_t most_telling_output = 1 << 20;

template <class Header>
Header read_header(const fs::path& file) {
  Header header{};
  std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(&header), sizeof header);
  return header;
}

struct Activity {
  bool is_computing = false;  ///< Or waiting for a core.
  double processor_seconds = 0;
};

/// Of a process and its descendants.
void add_activity(int pid, Activity& activity) {
  constexpr std::size_t user_time = 11;
  std::error_code error;
  for (fs::directory_iterator task(fmt::format("/proc/{}/task", pid), error);
       !error && task != fs::directory_iterator(); task.increment(error)) {
    std::string status;
    std::getline(std::ifstream(task->path() / "stat"), status);
    const std::vector<std::string> fields = split(status.substr(status.rfind(')') + 1), " ");
    if (fields.size() <= user_time + 1) continue;
    activity.is_computing |= fields[0] == "R";
    activity.processor_seconds +=
        (std::stod(fields[user_time]) + std::stod(fields[user_time + 1])) / sysconf(_SC_CLK_TCK);
    std::ifstream children(task->path() / "children");
    for (int child = 0; children >> child;) add_activity(child, activity);
  }
}

/// An endless loop that allocates would otherwise bring the machine down before its time is up.
bool has_half_the_memory(int pid) {
  long pages = 0;
  long resident = 0;
  long shared = 0;
  std::ifstream(fmt::format("/proc/{}/statm", pid)) >> pages >> resident >> shared;
  return resident - shared > sysconf(_SC_PHYS_PAGES) / 2;
}

std::uint64_t work_of_last_segment(const fs::path& log) try {
  Catalog catalog;
  LogReader reader(log, catalog);
  std::uint64_t work = 0;
  while (const auto segment = reader.next()) work = work_of(segment->trace);
  return work;
} catch (const Error&) {
  return 0;  // It grew while it was being read.
}

}  // namespace

Watchdog::Watchdog(fs::path board, fs::path logs, fs::path output, std::optional<TimeLimit> limit,
                   UsualWork usual_work)
    : board_(std::move(board)),
      logs_(std::move(logs)),
      output_(std::move(output)),
      limit_(limit),
      usual_work_(std::move(usual_work)) {}

CulpritBoard Watchdog::board() const {
  auto board = read_header<CulpritBoard>(board_);
  board.name[sizeof board.name - 1] = '\0';
  return board;
}

bool Watchdog::allows_more() {
  if (!limit_) return true;
  const CulpritBoard now = board();
  // A longer gap means that Culprit itself was suspended.
  double passed = std::min(1.0, std::chrono::duration<double>(Clock::now() - last_tick_).count());
  last_tick_ = Clock::now();
  if (now.steps != steps_ && now.steps < most_steps) {
    steps_ = now.steps;
    stretch_ = {};
  }
  Activity activity;
  add_activity(now.pid, activity);
  const double used =
      activity.processor_seconds - std::exchange(processor_seconds_, activity.processor_seconds);
  if (activity.is_computing) {
    // Waiting for a core hardly counts, so that a loaded machine causes no timeout.
    passed = std::clamp(used, passed / 20, passed);
    stretch_.computing += passed;
  }
  stretch_.elapsed += passed;
  if (stretch_.elapsed - stretch_.looked_at >
      std::min(longest_seconds_between_looks, limit_->seconds / 16)) {
    stretch_.looked_at = stretch_.elapsed;
    const std::uint64_t progress = measure_progress(now.pid) + now.advances;
    if (std::exchange(stretch_.progress, progress) != progress) {
      stretch_.progressed_at = stretch_.elapsed;
    }
  }
  const bool is_too_large = has_half_the_memory(now.pid);
  const bool ran_away = is_running_away(now);
  if (!is_overdue() && !is_too_large && !ran_away) return true;
  const bool ended_one = !stretch_.follows_hang && end_process(now.pid);
  hangs_.push_back({ended_one ? static_cast<std::uint32_t>(now.pid) : 0, stretch_.elapsed,
                    is_too_large, ran_away});
  stretch_ = {.follows_hang = true};
  return ended_one;
}

bool Watchdog::is_overdue() const {
  if (stretch_.follows_hang) return stretch_.elapsed > seconds_to_recover;
  const double due_to_tracing =
      std::min(most_seconds_for_slowdown, stretch_.computing * (1 - (1 / limit_->slowdown)));
  const double counted = stretch_.elapsed - due_to_tracing;
  // Tracing cannot be why a test that mostly waits is late.
  const bool progressing = stretch_.elapsed - stretch_.progressed_at < limit_->seconds / 2 &&
                           (limit_->slowdown == 1 || stretch_.computing > stretch_.elapsed / 2);
  return counted > limit_->seconds * (progressing ? most_limits_while_progressing : 1);
}

bool Watchdog::is_running_away(const CulpritBoard& now) {
  // Counting means reading the whole log, so it is done ever more rarely.
  if (!usual_work_ || stretch_.computing < std::max(seconds_to_run_away, 2 * stretch_.counted_at) ||
      stretch_.progressed_at > stretch_.elapsed / 2) {
    return false;
  }
  stretch_.counted_at = stretch_.computing;
  const std::optional<std::uint64_t> usual = usual_work_(now.name);
  return usual && std::ranges::any_of(logs_of(now.pid), [&](const fs::path& log) {
           return work_of_last_segment(log) / runaway_factor > *usual;
         });
}

std::vector<fs::path> Watchdog::logs_of(int pid) const {
  std::vector<fs::path> logs;
  std::error_code error;
  const std::string prefix = fmt::format("{}-", pid);
  for (const auto& log : fs::directory_iterator(logs_, error)) {
    if (log.path().filename().native().starts_with(prefix)) logs.push_back(log.path());
  }
  return logs;
}

/// A loop that never ends soon stops making new observations.
std::uint64_t Watchdog::measure_progress(int pid) const {
  std::error_code error;
  std::uint64_t progress = std::min(fs::file_size(output_, error), most_telling_output);
  for (const fs::path& log : logs_of(pid)) progress += read_header<CulpritLogHeader>(log).used;
  return progress;
}

/// The pid may have passed to a stranger, who would not have this board mapped.
bool Watchdog::end_process(int pid) const {
  if (pid <= 1) return false;
  std::error_code ignored;
  const std::string board = fs::canonical(board_, ignored);
  std::ifstream maps(fmt::format("/proc/{}/maps", pid));
  for (std::string line; !board.empty() && std::getline(maps, line);) {
    if (line.ends_with(board)) return kill(pid, SIGKILL) == 0;
  }
  return false;
}

}  // namespace culprit
