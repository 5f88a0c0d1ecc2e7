// What process.cpp and the supervisor program agree on.
//
//   culprit-supervisor FLAGS STACK_BYTES PROGRAM ARGUMENT...
//
// FLAGS holds 'f' to leave the program in the terminal's foreground, and 'k' to keep what it leaves
// behind until the socket closes.
#pragma once

/// A socket. When Culprit shuts it or dies, the supervisor ends all its descendants.
enum { supervisor_socket = 3 };

/// Sent once, when the program has ended.
struct SupervisorReport {
  int start_error;  ///< An errno value, or 0.
  int wait_status;
};
