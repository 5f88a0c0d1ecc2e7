// Child processes that never outlive Culprit.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/support/files.h"

namespace culprit {

struct Command {
  std::vector<std::string> arguments;  ///< The first is looked up in the command's PATH.
  fs::path directory{};
  std::map<std::string, std::string> environment{};  ///< Set on top of Culprit's own.
  std::optional<fs::path> input{};                   ///< /dev/null if absent.
  std::vector<std::string> unset{};                  ///< Variables of Culprit's own to leave out.
};

/// One line that does the same when typed into sh.
std::string to_shell(const Command& command);

/// Quotes a word for sh, if it needs it.
std::string shell_word(std::string_view word);

/// Looks a program up in Culprit's own PATH.
std::optional<fs::path> find_program(std::string_view name);

struct ProcessOptions {
  std::optional<std::chrono::milliseconds> timeout;
  std::stop_token stop;
  /// Sees standard output and error as they come.
  std::function<void(std::string_view)> on_output;
  /// Asked when the time is up. A positive answer is granted as more time, and then it is asked
  /// again.
  std::function<std::chrono::milliseconds()> more_time;
  /// Output is appended to this file, made afresh, instead of to a pipe, so that the command can
  /// tell how much it has written. Offsets stay true in a flood, but all except the first and the
  /// last 32 MiB become a hole. A command that runs `> /dev/stdout` empties the file.
  std::optional<fs::path> output_file;
  /// Standard error goes to ProcessResult::errors, and not to the output, its file or on_output.
  bool separate_errors = false;
  /// The command reads Culprit's standard input and gets the terminal's signals. Its output is
  /// copied to Culprit's standard output, and separate errors to Culprit's standard error.
  bool foreground = false;
  /// Raises the stack limit to this, as far as the hard limit allows.
  std::size_t stack_bytes = 0;
  /// Lets what the command leaves behind, such as a fixture's server, live on for as long as
  /// ProcessResult::survivors does.
  bool keep_survivors = false;
  /// How much of the output the result holds.
  std::size_t output_limit = std::size_t{1} << 20;
};

struct ProcessResult {
  enum class End { exited, signalled, timed_out };

  End end = End::exited;
  int code = 0;        ///< The exit status or the signal.
  std::string output;  ///< Standard output and error; of a flood, its start and its end.
  std::string errors;  ///< Only with separate_errors.
  std::shared_ptr<void> survivors;

  bool succeeded() const { return end == End::exited && code == 0; }
};

/// Ends all that the command started before it returns. Throws Cancelled when stopped, and Error
/// if the program cannot be started. Thread-safe.
ProcessResult run_process(const Command& command, const ProcessOptions& options = {});

}  // namespace culprit
