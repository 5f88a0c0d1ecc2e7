// A diagnosis as GitHub-flavoured Markdown, for a pull request or a job's summary.
#pragma once

#include <string>

#include "analysis/diagnosis/diagnosis.h"

namespace culprit::report {

/// Shows each cause's best suspect, and folds the rest of its `top` away.
std::string markdown_report(const Diagnosis& diagnosis, std::size_t top);

}  // namespace culprit::report
