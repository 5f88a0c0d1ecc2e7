// Child processes that never outlive Culprit.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/support/files.h"

namespace culprit {

struct Command {
  std::vector<std::string> arguments;  ///< The first is looked up in the command's PATH.
  fs::path directory;
  std::map<std::string, std::string> environment;  ///< Set on top of Culprit's own.
  std::optional<fs::path> input;                   ///< /dev/null if absent.
};

/// One line that does the same when typed into sh.
std::string to_shell(const Command& command);

struct ProcessOptions {
  std::optional<std::chrono::milliseconds> timeout;
  std::stop_token stop;
  /// Sees standard output and error as they come.
  std::function<void(std::string_view)> on_output;
};

struct ProcessResult {
  enum class End { exited, signalled, timed_out };

  End end = End::exited;
  int code = 0;        ///< The exit status or the signal.
  std::string output;  ///< Standard output and error; of a flood, its start and its end.

  bool succeeded() const { return end == End::exited && code == 0; }
};

/// Ends all that the command started before it returns. Throws Cancelled when stopped, and Error
/// if the program cannot be started. Thread-safe.
ProcessResult run_process(const Command& command, const ProcessOptions& options = {});

}  // namespace culprit
