// A diagnosis made ready for an editor's questions. It is immutable, so threads share it.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "analysis/diagnosis/diagnosis.h"
#include "analysis/runner/project.h"
#include "server/lsp/line_map.h"
#include "server/report/outline.h"

namespace culprit::lsp {

/// An Edit by line and column.
struct PlacedEdit {
  Range range;
  std::string text;
};

struct TestedFile {
  fs::path path;    ///< Without symbolic links, so that it identifies the file.
  std::string uri;  ///< Below the folder as the editor names it.
  std::shared_ptr<const TestedText> text;
  std::vector<const FunctionSummary*> functions;
  std::vector<const TestCase*> failing_tests;           ///< Those that are defined in it.
  std::map<const Fix*, std::vector<PlacedEdit>> fixes;  ///< Those that an editor can make to it.
};

class Snapshot {
 public:
  /// `texts` holds the sources as they were tested. Nothing is shown in a file that it lacks.
  Snapshot(Diagnosis diagnosis, const report::Sources& texts, const fs::path& folder);
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;

  const Diagnosis& diagnosis() const { return diagnosis_; }
  std::size_t failing() const { return failing_; }
  /// "2 of 7 tests fail"
  std::string summary() const;

  /// Null if unknown. The name is the one that the diagnosis uses.
  const TestedFile* file_named(const std::string& name) const;
  const std::string* name_of(const fs::path& real_path) const;

 private:
  Diagnosis diagnosis_;
  std::size_t failing_ = 0;
  std::map<std::string, TestedFile> files_;
  std::map<fs::path, std::string> names_;
};

/// Of the latest diagnosis, whether it is at hand or stored.
std::shared_ptr<const Snapshot> snapshot_of(Diagnosis diagnosis, const Project& project,
                                            const fs::path& folder);

/// Of the run under way, whose tests have ended.
std::shared_ptr<const Snapshot> snapshot_of_verdicts(const std::vector<TestCase>& tests,
                                                     const Project& project,
                                                     const fs::path& folder);

fs::path real_path(const fs::path& path);

}  // namespace culprit::lsp
