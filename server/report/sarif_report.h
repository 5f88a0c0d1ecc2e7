// A diagnosis as a SARIF 2.1.0 log, for code scanning services and viewers.
#pragma once

#include <string>

#include "server/report/outline.h"

namespace culprit::report {

/// A result for each cause's `top` suspects, and for each check that failed.
std::string sarif_report(const Diagnosis& diagnosis, std::size_t top, const Sources& sources);

}  // namespace culprit::report
