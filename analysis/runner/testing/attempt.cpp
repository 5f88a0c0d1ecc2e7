#include "analysis/runner/testing/attempt.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>

#include "analysis/runner/testing/names.h"
#include "analysis/support/error.h"

namespace culprit {
namespace {

/// Frames are several times larger without optimisation and with probes.
constexpr std::size_t stack_bytes = std::size_t{256} << 20;
constexpr std::size_t searched_output = std::size_t{16} << 20;
constexpr int not_found_status = 127;

std::string board_bytes(const HarnessRules& rules, const Selection& plan) {
  const bool guess = rules.split == Split::automatic;
  const CulpritBoard board = {.by_function = guess || rules.split == Split::function,
                              .by_check = guess || rules.split == Split::check};
  std::string bytes(reinterpret_cast<const char*>(&board), sizeof board);
  const auto add = [&](CulpritPlanLine kind, const std::string& text) {
    if (text.find('\n') == std::string::npos) bytes += '\n' + (static_cast<char>(kind) + text);
  };
  for (const std::string& name : plan.never) add(culprit_plan_never, name);
  for (const std::string& name : plan.spare) add(culprit_plan_spare, name);
  for (const std::string& name : plan.only) add(culprit_plan_only, name);
  for (const std::string& pattern : plan.filter) add(culprit_plan_filter, to_fnmatch(pattern));
  for (const std::string& pattern : plan.exclude) add(culprit_plan_exclude, to_fnmatch(pattern));
  for (const auto& [kind, patterns] : {std::pair(culprit_plan_test, rules.test_functions),
                                       std::pair(culprit_plan_failure, rules.failure_functions)}) {
    std::istringstream words(patterns);
    for (std::string word; words >> word;) add(kind, to_fnmatch(word));
  }
  return bytes + '\n' + '\0';
}

}  // namespace

/// Locked while in use, so that one that a killed Culprit left can be told and removed.
class Attempt::Folder {
 public:
  explicit Folder(const fs::path& parent) {
    std::error_code error;
    fs::create_directories(parent, error);
    const int parent_lock = lock(parent, LOCK_EX);
    for (const auto& entry : fs::directory_iterator(parent, error)) {
      if (const int abandoned = lock(entry.path(), LOCK_EX | LOCK_NB); abandoned >= 0) {
        fs::remove_all(entry.path(), error);
        close(abandoned);
      }
    }
    std::string pattern = parent / "XXXXXX";
    if (mkdtemp(pattern.data()) != nullptr) lock_ = lock(pattern, LOCK_EX);
    path_ = pattern;
    const bool made = lock_ >= 0 && fs::create_directory(logs(), error);
    close(parent_lock);
    if (made) return;
    close(lock_);
    throw Error("cannot make a folder for traces in " + parent.string(),
                "Check that the disk is not full.");
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
    close(lock_);
  }

  fs::path logs() const { return path_ / "logs"; }
  fs::path board() const { return path_ / "board"; }
  fs::path output() const { return path_ / "output"; }

  /// A test that cannot write its output or its files fails through no fault of its own.
  void require_space() const {
    std::error_code error;
    if (fs::space(path_, error).available < (64 << 10) && !error) {
      throw Error("the disk that holds " + path_.parent_path().string() + " is full",
                  "Free some space, or set CULPRIT_STATE to a folder on another disk.");
    }
  }

 private:
  static int lock(const fs::path& folder, int how) {
    const int descriptor = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 || flock(descriptor, how) == 0) return descriptor;
    close(descriptor);
    return -1;
  }

  fs::path path_;
  int lock_ = -1;
};

Attempt::Attempt(const TestCommand& command, const AttemptOptions& options)
    : folder_(std::make_shared<Folder>(options.scratch)) {
  write_file(folder_->board(), board_bytes(command.harness, options.plan));
  Command traced = command.command;
  traced.environment["CULPRIT_TRACES"] = folder_->logs();
  traced.environment["CULPRIT_OUTPUT"] = folder_->output();
  traced.environment["CULPRIT_BOARD"] = folder_->board();
  traced.environment["CULPRIT_ANCESTOR"] = CULPRIT_NO_ANCESTOR;
  if (command.expected_output) {
    traced.environment["CULPRIT_EXPECTED"] = traced.directory / *command.expected_output;
  }
  // What a script prints must be in the file before it starts its next case.
  traced.environment.emplace("PYTHONUNBUFFERED", "1");

  Watchdog watchdog(folder_->board(), folder_->logs(), folder_->output(), options.limit);
  const auto tick = [&] {
    options.on_progress(watchdog.board());
    return watchdog.allows_more() ? Watchdog::interval : std::chrono::milliseconds{};
  };
  try {
    result_ = run_process(traced, {.timeout = Watchdog::interval,
                                   .stop = options.stop,
                                   .more_time = tick,
                                   .output_file = folder_->output(),
                                   .separate_errors = command.expected_output.has_value(),
                                   .foreground = options.foreground,
                                   .stack_bytes = stack_bytes,
                                   .keep_survivors = !command.fixtures_setup.empty(),
                                   .output_limit = searched_output});
    output_.emplace(folder_->output());
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    if (options.foreground) throw;
    result_ = {.code = not_found_status, .output = error.what()};
  }
  folder_->require_space();
  options.on_progress(watchdog.board());
  hangs_ = watchdog.hangs();
}

std::vector<fs::path> Attempt::logs() const {
  std::error_code ignored;
  return {fs::directory_iterator(folder_->logs(), ignored), fs::directory_iterator()};
}

}  // namespace culprit
