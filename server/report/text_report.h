// A diagnosis as text for a terminal.
#pragma once

#include <string>

#include "analysis/diagnosis/diagnosis.h"

namespace culprit {

struct TextStyle {
  bool colour = false;
  std::size_t width = 100;
};

/// `top` suspects for each group of failures.
std::string text_report(const Diagnosis& diagnosis, std::size_t top, const TextStyle& style);

/// All that is known about one of the diagnosis's suspects.
std::string text_explanation(const Diagnosis& diagnosis, const Suspect& suspect,
                             const TextStyle& style);

}  // namespace culprit
