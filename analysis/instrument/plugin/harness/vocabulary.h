// What the names in a test harness usually mean.
#pragma once

#include <optional>
#include <string_view>

#include "analysis/runtime/marks.h"

namespace culprit::plugin {

/// A failure, a doubt or a skip, if the variable counts such tests: `nfailures`,
/// `CurrentTestFailed`. Other words rule it out, as in `allocation_failures`.
std::optional<CulpritMark> what_variable_counts(std::string_view name);

/// As `_fail` or `ck_assert_failed`.
bool names_failure_path(std::string_view function);

/// As `test_wrap` or `wrapTest`, but not `test_setup` or `run_test`.
bool names_test(std::string_view function);

/// As `setUp`, which harnesses may register like a test.
bool names_fixture(std::string_view function);

/// Whether a string parameter is likely to say which check this is.
bool names_label(std::string_view parameter);

}  // namespace culprit::plugin
