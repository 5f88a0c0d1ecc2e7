// culprit fix: lists the fixes that the latest run found, or applies one.
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "analysis/pipeline/apply_fix.h"
#include "analysis/pipeline/pipeline.h"
#include "analysis/support/text.h"
#include "server/cli/output.h"
#include "server/cli/terminal.h"
#include "server/report/outline.h"
#include "server/report/wording.h"

namespace culprit::cli {
namespace {

struct Options {
  RankingOptions ranking;
  std::optional<unsigned> apply;
  bool no_verify = false;
};

std::string why_none(const Diagnosis& diagnosis) {
  if (report::failing_names(diagnosis).empty()) return "No test fails, so there is nothing to fix.";
  if (diagnosis.experiments == 0) {
    return "The latest run made no experiments, so it has no fixes. `culprit run` makes them, "
           "unless its --budget is 0 or its report says why it cannot.";
  }
  return fmt::format("No fix was found among {}. `culprit report` shows the suspects.",
                     counted(diagnosis.experiments, "small change"));
}

int apply(const Options& options, const Project& project, const Diagnosis& diagnosis) {
  const std::vector<const Fix*> fixes = report::all_fixes(diagnosis);
  const auto chosen = std::ranges::find(fixes, *options.apply, &Fix::number);
  const report::TextStyle style = options.ranking.text_style(project);
  if (chosen == fixes.end()) {
    throw Error(fmt::format("there is no fix {}", *options.apply),
                fixes.empty() ? why_none(diagnosis)
                              : fmt::format("The last is number {}. `{}` lists them.", fixes.size(),
                                            style.fix_command));
  }
  apply_fix(project, **chosen);
  deliver(report::text_applied(diagnosis, **chosen, style));
  return exit_success;
}

/// Fixes that cannot be checked are still worth showing, as what they are.
void verify(const Project& project, const Monitor& monitor) try {
  monitor.note("Checking the fixes that are not yet verified. --no-verify lists them at once.");
  verify_fixes(project, monitor);
} catch (const Error& error) {
  monitor.throw_if_cancelled();
  monitor.note(fmt::format("They could not be checked: {}. {}", error.what(), error.remedy()));
}

int fix(const Options& options, const Monitor& monitor) {
  const Project project = options.ranking.project();
  Diagnosis diagnosis = require_diagnosis(project, options.ranking.diagnosis_options());
  options.ranking.check_focus(diagnosis);
  // Checking may drop fixes and so renumber the rest, which must not happen to a chosen one.
  if (options.apply) return apply(options, project, diagnosis);
  if (!options.no_verify && report::awaits_verification(diagnosis)) {
    verify(project, monitor);
    diagnosis = require_diagnosis(project, options.ranking.diagnosis_options());
  }
  if (report::all_fixes(diagnosis).empty()) {
    deliver(why_none(diagnosis) + '\n');
    return report::failing_names(diagnosis).empty() ? exit_success : exit_tests_fail;
  }
  deliver(report::text_fixes(diagnosis, options.ranking.text_style(project)));
  return exit_success;
}

const Registration registration([] {
  const auto options = std::make_shared<Options>();
  std::vector<Argument> arguments = options->ranking.arguments();
  arguments.insert(
      arguments.begin() + 1,
      {{.name = "--apply",
        .help = "Make the edit of the fix with this number",
        .target = &options->apply},
       {.name = "--no-verify",
        .help = "List the fixes without first checking those that are not yet verified",
        .target = &options->no_verify}});
  return Subcommand{.name = "fix",
                    .help = "List the small edits that make the failing tests pass, or apply one",
                    .arguments = arguments,
                    .run = [options](const Monitor& monitor) { return fix(*options, monitor); },
                    .examples = {{"culprit fix", "Show each fix as a diff."},
                                 {"culprit fix --apply 1",
                                  "Edit the file, unless it has changed since the tests ran."}}};
});

}  // namespace
}  // namespace culprit::cli
