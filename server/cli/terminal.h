// Progress on standard error, and results on standard output.
#pragma once

#include <chrono>
#include <string>

#include "analysis/support/progress.h"
#include "server/report/text_report.h"

namespace culprit::cli {

/// Redraws one line on a terminal. Elsewhere it prints each stage once.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  Monitor monitor(std::stop_token stop);

 private:
  void draw(const Progress& progress);

  std::string stage_;
  std::chrono::steady_clock::time_point drawn_;
};

/// Colour only on a terminal, and not under NO_COLOR.
report::TextStyle style_of_output();

/// To the file if one is named, and otherwise to standard output. Throws Error on failure.
void deliver(std::string_view result, const std::string& file = "");

}  // namespace culprit::cli
