// Reads the log that the runtime leaves for each process.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/runtime/marks.h"
#include "analysis/support/files.h"
#include "analysis/trace/trace.h"

namespace culprit {

/// When something happened, comparably across the processes of one test command.
struct Moment {
  std::uint64_t nanoseconds = 0;  ///< CLOCK_MONOTONIC.
  std::uint64_t output_size = 0;  ///< Of the file named by CULPRIT_OUTPUT; 0 without one.
};

/// A call of __culprit_mark.
struct Mark {
  std::uint32_t kind = 0;  ///< A CulpritMark.
  std::string name;
  std::string file;
  std::int64_t number = 0;
  std::string text;
  std::uint32_t pid = 0;
  Moment moment;
};

/// What ran between two marks, in all threads and in children forked without exec.
struct Segment {
  std::optional<Mark> opening;  ///< Absent for the first segment.
  Trace trace;
};

struct ProcessInfo {
  std::uint32_t pid = 0;
  std::uint32_t parent_pid = 0;
  Moment start;
  std::vector<std::string> arguments;
  std::string directory;
  /// Absent if the process did not end through exit() or a return from main.
  std::optional<int> exit_status;
  /// The disk filled up or the log reached its limit, so that some of the trace is missing.
  bool incomplete = false;
  /// The programs and libraries whose probes fired. Complete once next() has run out.
  std::vector<std::string> binaries;
};

/// Throws Error if the log is truncated or damaged.
class LogReader {
 public:
  LogReader(const fs::path& log, Catalog& catalog);
  /// The bytes must outlive the reader.
  LogReader(std::string_view bytes, Catalog& catalog);
  ~LogReader();

  const ProcessInfo& process() const;
  std::optional<Segment> next();

 private:
  class Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace culprit
