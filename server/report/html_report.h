// A diagnosis as one HTML page, which loads nothing and runs no script.
#pragma once

#include <string>

#include "server/report/outline.h"

namespace culprit::report {

/// `top` suspects for each cause.
std::string html_report(const Diagnosis& diagnosis, std::size_t top, const Sources& sources,
                        const Pictures& pictures);

}  // namespace culprit::report
