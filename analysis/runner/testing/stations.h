// What an attempt needs and can pass on to the next: a folder and a supervisor. Making them anew
// would take twice as long as a tiny test.
#pragma once

#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "analysis/runner/launcher.h"
#include "analysis/support/locked_folder.h"

namespace culprit {

class Station {
 public:
  explicit Station(const fs::path& parent);

  /// Removes what the last attempt left.
  void prepare(std::string_view board_bytes);
  std::vector<fs::path> list_logs() const;

  /// A test that cannot write its output or its files fails through no fault of its own.
  void require_space() const;

  const LockedFolder folder;
  const fs::path logs = folder.path() / "logs";
  const fs::path board = folder.path() / "board";
  const fs::path output = folder.path() / "output";
  Launcher launcher;
};

/// Thread-safe.
class Stations {
 public:
  explicit Stations(fs::path parent) : parent_(std::move(parent)) {}

  std::unique_ptr<Station> take();
  void give_back(std::unique_ptr<Station> station);

 private:
  fs::path parent_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Station>> idle_;
};

}  // namespace culprit
