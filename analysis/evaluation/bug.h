// A bug with known faulty lines, as a case.toml describes it. docs/evaluation.md has the format.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/program/source.h"
#include "analysis/support/files.h"

namespace culprit::evaluation {

inline constexpr const char* case_file_name = "case.toml";

/// A folder of files that are laid over a project. Empty for the project as it is.
using Overlay = fs::path;

struct Bug {
  std::string name;
  std::string group;
  fs::path project;
  Overlay buggy;
  std::optional<Overlay> fixed;
  std::optional<Overlay> before;
  std::vector<SourceLine> faults;
  std::vector<std::string> arguments;
  std::optional<double> timeout_seconds;
};

/// The cases at or below a folder whose names match a pattern, if there are patterns. They are
/// sorted by name, and their paths are canonical. Throws an Error that names a mistake's line.
std::vector<Bug> find_bugs(const fs::path& folder, const std::vector<std::string>& patterns);

/// The text of a case.toml, with the paths as they are given.
std::string case_file_text(const Bug& bug);

}  // namespace culprit::evaluation
