// Turns a failed build step into what the user needs: the tool's own words, and what to try.
#pragma once

#include "analysis/runner/build/plan.h"
#include "analysis/support/error.h"

namespace culprit {

Error explain_failure(const Project& project, const BuildPlan& plan, bool while_configuring,
                      const ProcessResult& result, const fs::path& log);

/// Throws an Error that names all of the needed_tools that are missing.
void require_tools(const Project& project, const BuildPlan& plan);

/// Those that Git has not checked out.
std::vector<std::string> missing_submodules(const fs::path& root);

}  // namespace culprit
