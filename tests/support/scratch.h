// A throwaway project folder, used as a user would use it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "analysis/support/temporary_folder.h"

namespace culprit::test {

struct Output {
  int status = 0;  ///< As a shell reports it.
  std::string out;
  std::string err;
};

class Scratch {
 public:
  /// File contents by relative path.
  explicit Scratch(const std::map<std::string, std::string>& files = {});

  fs::path root() const { return base_.path() / "project"; }
  /// The value of $CULPRIT_STATE.
  fs::path state() const { return base_.path() / "state"; }

  void write(const std::string& path, std::string_view text) const;
  std::string read(const std::string& path) const;
  /// Replaces the first `from` in a file, and throws if there is none.
  void replace(const std::string& path, std::string_view from, std::string_view to) const;
  /// The number of the first line that holds `marker`. Throws if there is none.
  std::uint32_t line_of(const std::string& path, std::string_view marker) const;
  /// Fills the folder from examples/<name>.
  void copy_example(const std::string& name) const;

  /// Runs a script under sh in root(), with the programs just built first in PATH.
  /// Experiments take time, so a run makes none unless it is given a --budget.
  Output sh(const std::string& script) const;

 private:
  TemporaryFolder base_;
};

fs::path repository_root();

}  // namespace culprit::test
