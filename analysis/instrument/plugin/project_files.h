// Which of the compiler's files belong to the project, and where in them a token is.
#pragma once

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/DenseMap.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/program/unit.h"

namespace clang {
class SourceManager;
}

namespace culprit::plugin {

struct Settings {
  std::string root;  ///< A real path.
  std::vector<RoleRule> rules;
  bool counts_steps_only = false;  ///< For experiments, which need no graph and no trace.
};

struct Place {
  const SourceFile* file = nullptr;  ///< Null outside the project.
  Position position;
};

class ProjectFiles {
 public:
  ProjectFiles(clang::SourceManager& sources, const Settings& settings)
      : sources_(sources), settings_(settings) {}

  /// Where a user would edit the token. A #line is followed only into a file of the project.
  Place place(clang::SourceLocation location);

  const std::string& root() const { return settings_.root; }

  /// The path of the file that is being compiled, or just its name if it is outside the project.
  std::string main_source();

  std::vector<SourceFile> read_so_far();

 private:
  const SourceFile* file_of(clang::FileID id);
  const SourceFile* file_named(llvm::StringRef name);

  clang::SourceManager& sources_;
  const Settings& settings_;
  llvm::DenseMap<clang::FileID, const SourceFile*> by_id_;
  std::map<std::string, std::optional<SourceFile>, std::less<>> by_name_;
};

}  // namespace culprit::plugin
