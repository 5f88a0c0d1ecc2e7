// Makes each of Automake's TESTS a command, as its own test driver would run it.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/runner/build/build_systems.h"
#include "analysis/runner/build/make.h"
#include "analysis/runner/build/shell_line.h"
#include "analysis/runner/build/state_file.h"
#include "analysis/support/hash.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

/// Read after the Makefile. A test's extension selects its compiler and driver variables.
constexpr std::string_view query = R"make(
culprit_prefix = $(if $(filter $(suffix $1),$(TEST_EXTENSIONS)),$(shell echo $(subst .,,$(suffix $1)) | tr a-z A-Z)_)
culprit_show = $(info culprit|$1|$(filter $1,$(XFAIL_TESTS))|$(if $(TEST_SUITE_LOG),,serial)|$(findstring tap-driver,$($2LOG_DRIVER))|$(strip $(AM_TESTS_ENVIRONMENT) $(TESTS_ENVIRONMENT) $($2LOG_COMPILER) $(AM_$2LOG_FLAGS) $($2LOG_FLAGS) "$$tst" $(AM_TESTS_FD_REDIRECT)))
culprit-tests: $(TESTS)
	@: $(foreach test,$(TESTS),$(call culprit_show,$(test),$(call culprit_prefix,$(test))))
)make";

/// Takes the text up to the next bar off the front.
std::string take_field(std::string_view& line) {
  const std::string field(line.substr(0, line.find('|')));
  line.remove_prefix(std::min(field.size() + 1, line.size()));
  return field;
}

}  // namespace

std::vector<TestCommand> automake_tests(const Workspace& workspace, const fs::path& folder) {
  // The next build empties this folder.
  const fs::path memo =
      workspace.memo(fmt::format("held/{:x}.tests", content_hash(folder.native())));
  if (!fs::exists(memo)) {
    write_file(workspace.memo("query.mk"), query);
    const Command make = {
        {"make", "-s", "-f", "Makefile", "-f", workspace.memo("query.mk"), "culprit-tests"},
        folder};
    write_file(memo, workspace.run(building, make).output);
  }

  std::vector<TestCommand> tests;
  for (const std::string& text : split(read_file(memo), "\n")) {
    std::string_view line = text;
    if (take_field(line) != "culprit") continue;
    const fs::path file = take_field(line);
    TestCommand test = {.name = within(folder / file, workspace.source()).value_or(file),
                        .will_fail = !take_field(line).empty(),
                        .skip_status = gnu_skip_status,
                        .serial = !take_field(line).empty()};
    if (!take_field(line).empty()) test.fail_patterns = tap_failure_patterns();
    const std::string program = shell_word(("." / file).native());
    test.command = shell_command(
        line == "\"$tst\"" ? program : fmt::format("tst={}; {}", program, line), folder);
    test.command.environment = workspace.environment;
    test.command.environment.emplace("srcdir", ".");
    tests.push_back(std::move(test));
  }
  return tests;
}

}  // namespace culprit
