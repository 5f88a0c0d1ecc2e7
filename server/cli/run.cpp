// culprit run: build, test, diagnose.
#include <memory>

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
  if (options.budget.value_or(0) > 0)
    monitor.note("This version runs no experiments, so --budget has no effect.");
  if (options.run.tests.timeout_seconds == 0) throw Error("--timeout must be more than 0 seconds");
  options.run.diagnosis = options.output.diagnosis_options();
  return options.output.show(
      run_pipeline(open_project(options.output.folder), options.run, monitor));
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
                                      .help = "Seconds for experiments; this version runs none",
                                      .target = &options->budget}});
  return Subcommand{"run", "Build, test and diagnose; words after -- go to the configure step",
                    arguments, &options->run.build.configure_arguments,
                    [options](const Monitor& monitor) { return run(*options, monitor); }};
});

}  // namespace
}  // namespace culprit::cli
