// What launcher.cpp and the supervisor program agree on. It runs one command after another.
#pragma once

#include <stdint.h>

/// A socket. When Culprit shuts it or dies, the supervisor ends all its descendants, and itself.
enum { supervisor_socket = 3, supervisor_streams = 3 };

/// Comes with the command's standard streams. Strings follow it, each ended by a zero: the folder,
/// the arguments and the environment.
struct SupervisorRequest {
  uint64_t stack_bytes;
  uint64_t string_bytes;
  uint32_t argument_count;
  uint32_t variable_count;
  uint32_t foreground;      ///< The program stays in the terminal's foreground.
  uint32_t keep_survivors;  ///< What it leaves behind lives until the socket closes.
};

/// Sent when the program has ended.
struct SupervisorReport {
  int folder_error;  ///< An errno value, or 0.
  int start_error;   ///< The same.
  int wait_status;
};
