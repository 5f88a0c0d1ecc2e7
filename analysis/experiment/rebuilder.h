// Compiles single units with other text and links them into the test programs, by repeating the
// calls that the project's build made. It needs no build system, and writes only to its own folder.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "analysis/experiment/budget.h"
#include "analysis/experiment/experiments.h"
#include "analysis/runner/build/toolchain.h"
#include "analysis/support/locked_folder.h"
#include "analysis/support/texts.h"

namespace culprit::experiment {

using UnitKey = std::uint64_t;
using Objects = std::map<UnitKey, fs::path>;

/// Thread-safe.
class Rebuilder {
 public:
  struct Compiled {
    std::optional<fs::path> object;
    std::string errors;  ///< One a line, with absolute paths.
  };

  Rebuilder(const Specimen& specimen, Budget& budget);

  /// The real path of the private copy.
  const fs::path& root() const { return root_; }
  fs::path layers() const { return folder_.path() / "layers"; }
  /// An unused path, which goes when this does.
  fs::path new_path();
  /// An empty folder of files that are to take the place of the copy's.
  std::string new_layer();

  /// Of any binary, also one that no test was seen to run.
  const Unit& unit(UnitKey key) const;
  const Function* function(FunctionId id) const;
  bool can_compile(UnitKey key) { return origin_of(key).call != nullptr; }
  /// An estimate, in the Budget's milliseconds.
  double cost_of(UnitKey key);
  /// Those in which the programs find their libraries.
  std::vector<fs::path> library_folders() const;

  /// Runs only the compiler's front end, with these flags and none of the probes' plugin.
  void examine(UnitKey key, const std::vector<std::string>& flags, const std::stop_token& stop);
  Compiled compile(UnitKey key, const Texts& texts, const std::stop_token& stop);
  /// Whether the texts bring a warning to a unit for which the project makes warnings errors.
  bool adds_warnings(UnitKey key, const Texts& texts, const std::stop_token& stop);
  /// Writes the binary to the layer, with these objects in place of those units that it has.
  /// Woven objects may name functions that nobody defines, for variants that then crash.
  bool link(const std::string& binary, const Objects& objects, const std::string& layer,
            bool is_woven, const std::stop_token& stop);

 private:
  struct Origin {
    const CompilerCall* call = nullptr;
    std::string source;
  };

  Origin origin_of(UnitKey key);
  const CompilerCall* link_of(const std::string& binary) const;
  Compiled compile(const Origin& origin, const Texts& texts, bool has_harness,
                   const std::stop_token& stop);
  ProcessResult run(Command command, const Texts& texts, const std::stop_token& stop);
  Command front_end(UnitKey key);
  void take_out_of_whole_archives(Command& link, const std::vector<std::string>& members,
                                  const std::stop_token& stop);
  std::optional<fs::path> unchanged_object(const Origin& origin, const std::stop_token& stop);

  const Specimen& specimen_;
  Budget& budget_;
  fs::path root_;
  LockedFolder folder_;
  Program untested_;
  std::vector<CompilerCall> calls_;
  std::map<std::string, const CompilerCall*> by_output_;
  std::multimap<std::string, Origin> by_file_name_;
  std::atomic<unsigned> paths_ = 0;
  std::mutex mutex_;
  std::map<UnitKey, Origin> origins_;
  std::map<std::pair<const CompilerCall*, std::string>, std::optional<fs::path>> unchanged_;
};

}  // namespace culprit::experiment
