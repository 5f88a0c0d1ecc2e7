// A diagnosis as text for a terminal.
#pragma once

#include <string>

#include "analysis/diagnosis/diagnosis.h"
#include "analysis/support/files.h"

namespace culprit::report {

struct TextStyle {
  bool colour = false;
  std::size_t width = 100;
  /// If set, files below it are named as from the current folder, so that a click opens them.
  fs::path root;
  /// The command that numbers the fixes as the diagnosis does.
  std::string fix_command = "culprit fix";

  std::string path_of(const std::string& file) const;
};

/// "src/ring.cpp:18  (87%)   if (head_ > slots_.size()) head_ = 0;", with no line end.
std::string text_suspect(const Suspect& suspect, const TextStyle& style);

/// `top` suspects for each group of failures.
std::string text_report(const Diagnosis& diagnosis, std::size_t top, const TextStyle& style);

/// All that is known about one of the diagnosis's suspects.
std::string text_explanation(const Diagnosis& diagnosis, const Suspect& suspect,
                             const TextStyle& style);

/// Every fix, with its diff.
std::string text_fixes(const Diagnosis& diagnosis, const TextStyle& style);

/// What was done to the user's file, and what is left to do.
std::string text_applied(const Diagnosis& diagnosis, const Fix& fix, const TextStyle& style);

}  // namespace culprit::report
