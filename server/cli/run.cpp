// culprit run: build, test, diagnose.
#include <memory>
#include <utility>

#include "analysis/pipeline/pipeline.h"
#include "server/cli/output.h"

namespace culprit::cli {
namespace {

struct Options {
  OutputOptions output;
  RunOptions run;
  std::optional<double> budget;
};

int run(Options& options, const Monitor& monitor) {
  if (options.run.tests.timeout_seconds == 0) throw Error("--timeout must be more than 0 seconds");
  options.run.budget_seconds = options.budget.value_or(options.run.budget_seconds);
  options.run.diagnosis = options.output.diagnosis_options();
  const Project project = open_project(options.output.ranking.folder);
  std::optional<Location> leader;
  options.run.on_ranking = [&](const Diagnosis& diagnosis) {
    if (diagnosis.suspects.empty()) return;
    const Suspect& best = diagnosis.suspects.front();
    if (std::exchange(leader, best.location) == best.location) return;
    monitor.note("Likeliest so far: " + report::text_suspect(best, {.root = project.root}));
  };
  try {
    return options.output.show(project, run_pipeline(project, options.run, monitor), monitor);
  } catch (const Cancelled&) {
    if (leader) monitor.note("Stopped. `culprit report` shows the ranking so far.");
    throw;
  }
}

const Registration registration([] {
  const auto options = std::make_shared<Options>();
  TestOptions& tests = options->run.tests;
  std::vector<Argument> arguments = options->output.arguments();
  arguments.insert(arguments.end(), {{.name = "--only",
                                      .help = "Run only the tests whose names match this pattern",
                                      .target = &tests.only},
                                     {.name = "--set-aside",
                                      .help = "Count the tests that match this pattern as skipped",
                                      .target = &tests.set_aside},
                                     {.name = "--timeout",
                                      .help = "Seconds that one test may take",
                                      .target = &tests.timeout_seconds},
                                     {.name = "-j,--jobs",
                                      .help = "Tests to run at once (default: one per core)",
                                      .target = &tests.jobs},
                                     {.name = "--no-history",
                                      .help = "Run every test, and use nothing from earlier runs",
                                      .target = &options->run.no_history},
                                     {.name = "--budget",
                                      .help = "Seconds for experiments (default: 30; 0 for none)",
                                      .target = &options->budget,
                                      .variable = "CULPRIT_BUDGET"}});
  return Subcommand{
      "run",
      "Build, test and diagnose; words after -- go to the configure step",
      arguments,
      &options->run.build.configure_arguments,
      [options](const Monitor& monitor) { return run(*options, monitor); },
      {{"culprit run",
        "Build and test this folder's project, rank the suspects and look for fixes."},
       {"culprit run --budget 0", "Rank from the traces alone, with no experiments."},
       {"culprit run -- -DWITH_ZLIB=ON", "Pass an option to the configure step."},
       {"culprit run --focus Ring.WrapsAtCapacity",
        "Explain one failure, and leave the others aside."}}};
});

}  // namespace
}  // namespace culprit::cli
