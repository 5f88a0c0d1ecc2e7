// The compiler wrappers as one build sees them, and what they tell it.
//
// A build gets a folder of links named cc, gcc, g++ and so on. A wrapper that is called through one
// finds its settings beside that folder, so it needs nothing from the environment.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "analysis/runner/project.h"
#include "analysis/support/codec.h"

namespace culprit {

fs::path clang_path(bool cxx);
fs::path plugin_path();
fs::path runtime_path();

/// Whether a program's name is one for a C or C++ compiler, such as x86_64-linux-gnu-gcc-12.
bool names_compiler(std::string_view name);

struct WrapperSettings {
  std::string root;
  std::vector<std::string> roles;  ///< As parse_role_rule reads them.
  /// Whether to list the headers of each object, for a build that may not know them.
  bool track_headers = false;

  CULPRIT_FIELDS(root, roles, track_headers)
};

inline constexpr std::array search_variables = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH",
                                                "LIBRARY_PATH"};

/// One call of a wrapper. Paths are absolute.
struct CompilerCall {
  std::vector<std::string> outputs;
  std::vector<std::string> sources;
  std::vector<std::string> objects;  ///< Libraries and their folders too.
  std::vector<std::string> headers;
  bool links = false;
  bool finished = false;
  bool was_strict = false;  ///< Warnings were errors.
  /// How Clang was called in the end, so that experiments can do it again.
  std::vector<std::string> arguments;
  std::string directory;
  std::vector<std::string> search_paths;  ///< The values of search_variables.
  std::uint32_t milliseconds = 0;

  CULPRIT_FIELDS(outputs, sources, objects, headers, links, finished, was_strict, arguments,
                 directory, search_paths, milliseconds)
};

class Toolchain {
 public:
  explicit Toolchain(fs::path folder) : folder_(std::move(folder)) {}

  static Toolchain of(const Project& project) {
    return Toolchain(project.state / "build/toolchain");
  }

  fs::path bin() const { return folder_ / "bin"; }
  fs::path compiler(bool cxx) const { return bin() / (cxx ? "c++" : "cc"); }
  /// A link to the runtime's folder, so that programs outlast a move of Culprit itself.
  fs::path lib() const { return folder_ / "lib"; }
  fs::path settings() const { return folder_ / "settings"; }
  /// The wrappers make this file when Clang rejects a source file.
  fs::path rejection_mark() const { return folder_ / "rejected"; }

  /// Throws Error if a part of Culprit or Clang is missing.
  void install(const WrapperSettings& settings) const;
  /// Changes whenever the wrappers would make other objects of the same source.
  static std::uint64_t fingerprint();

  fs::path record_of(const std::string& output) const;
  std::vector<CompilerCall> calls() const;
  void forget_calls() const;
  std::vector<fs::path> binaries() const;
  /// Those of a program and of the objects on its command line.
  std::vector<fs::path> sources_of(const fs::path& output) const;
  /// Removes the outputs that are older than their inputs, or whose making was interrupted.
  /// Returns whether there were any. Inputs from before `last_build` ended do not count, since some
  /// builds write their headers anew each time.
  bool remove_stale_outputs(fs::file_time_type last_build) const;

 private:
  fs::path folder_;
};

}  // namespace culprit
