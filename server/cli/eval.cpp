// culprit eval: score the rankings on bugs whose faulty lines are known, or make such bugs.
#include <fmt/format.h>

#include <memory>

#include "analysis/evaluation/collection.h"
#include "analysis/evaluation/evaluate.h"
#include "analysis/evaluation/report.h"
#include "analysis/evaluation/seeding/seed.h"
#include "analysis/support/text.h"
#include "server/cli/command.h"
#include "server/cli/terminal.h"

namespace culprit::cli {
namespace {

using namespace evaluation;

struct Options {
  std::string folder;
  std::string work;
  unsigned jobs = 0;
  std::vector<std::string> only;
  std::vector<std::string> methods;
  std::vector<std::string> without;
  std::optional<double> budget;
  bool unordered = false;
  bool ablate = false;
  bool paper = false;
  bool fresh = false;
  bool retry = false;
  bool kept = false;
  bool brief = false;
  std::string format = "text";
  std::string output;
  std::string signals;
  std::string model;
  std::string plot;
  std::string into;
  SeedOptions seeding;
};

EvaluationOptions::Run cases_to_run(const Options& options) {
  using enum EvaluationOptions::Run;
  if (options.kept && (options.fresh || options.retry)) {
    throw Error("--kept runs nothing, so it cannot go with --fresh or --retry");
  }
  if (options.fresh) return all;
  if (options.retry) return missing_and_left_out;
  return options.kept ? none : missing;
}

int seed(Options& options, const Monitor& monitor) {
  SeedOptions& seeding = options.seeding;
  if (seeding.count == 0 || options.into.empty()) {
    throw Error("seeding needs both --seed N, with N above 0, and --into CASES",
                "To score cases, leave out the options for seeding. Their time limits and "
                "arguments go in case.toml.");
  }
  if (seeding.timeout_seconds == 0) throw Error("--timeout must be more than 0 seconds");
  seeding.project = options.folder;
  seeding.into = options.into;
  seeding.work = options.work;
  seeding.jobs = options.jobs;
  const SeededSet set = seed_faults(seeding, monitor);
  if (set.cases < seeding.count) monitor.note("There are no more faults to try.");
  deliver(fmt::format("Wrote {} to {}, from {} tried.\n", counted(set.cases, "case"),
                      printable(set.folder.string()), counted(set.tried, "fault")));
  return exit_success;
}

int score(const Options& options, const Monitor& monitor) {
  std::vector<std::string> methods = options.methods;
  if (methods.empty() && !options.paper) {
    methods.assign(method_names.begin(), method_names.end());
    std::erase(methods, to_string(Method::tpp));  // It is what `fused` ranks by.
  }
  if (!options.signals.empty() || !options.plot.empty())
    methods.emplace_back(to_string(Method::fused));
  const Evaluation evaluation = evaluate(
      {.cases = options.folder,
       .only = options.only,
       .work = options.work,
       .jobs = options.jobs,
       .run = cases_to_run(options),
       .effort = counted_effort(options.budget.value_or(Effort().seconds), !options.unordered),
       .rankers = choose_rankers(methods, options.without, options.ablate),
       .keep_signals = !options.signals.empty(),
       .paper = options.paper,
       .model = options.model},
      monitor);
  if (!options.signals.empty()) deliver(signal_table(evaluation), options.signals);
  if (!options.plot.empty()) deliver(reliability_plot(evaluation), options.plot);
  deliver(options.format == "json" ? report_as_json(evaluation)
                                   : report_as_text(evaluation, options.brief),
          options.output);
  return exit_success;
}

int run(Options& options, const Monitor& monitor) {
  const SeedOptions& seeding = options.seeding;
  const bool seeds = seeding.count > 0 || !options.into.empty() || seeding.regression ||
                     seeding.timeout_seconds || !seeding.arguments.empty();
  return seeds ? seed(options, monitor) : score(options, monitor);
}

const Registration registration([] {
  const auto options = std::make_shared<Options>();
  SeedOptions& seeding = options->seeding;
  const std::vector<Argument> arguments = {
      {"DIR", "The folder of cases, or with --seed a project", &options->folder, {}, true},
      {"--only", "Take only the cases whose names match this pattern", &options->only},
      {"--method",
       "A method to score (default: all)",
       &options->methods,
       {method_names.begin(), method_names.end()}},
      {"--without", "A kind of evidence that fused is to do without", &options->without},
      {"--ablate", "Also score fused without each kind of evidence in turn", &options->ablate},
      {"--model", "A model from train, or the folder that its --held-out made", &options->model},
      {"--plot", "Draw how well the probabilities hold to this file, as SVG", &options->plot},
      {"--paper", "Give the PPDG paper's measures", &options->paper},
      {"--signals", "Write each ranked line's signals to this file, as TSV", &options->signals},
      {"--format", "Default: text", &options->format, {"text", "json"}},
      {"--brief", "Print only the sums", &options->brief},
      {"--output", "Write the result to this file", &options->output},
      {"-j,--jobs", "Cases to work on at once (default: one per core)", &options->jobs},
      {"--work", "Keep builds and evidence in this folder", &options->work},
      {.name = "--budget",
       .help = "Experiment as much as two cores do in so many seconds (default: 30; 0 for none)",
       .target = &options->budget,
       .variable = "CULPRIT_BUDGET"},
      {"--unordered", "Try a line's changes without the model's ordering", &options->unordered},
      {"--fresh", "Run every case again, in place of its kept evidence", &options->fresh},
      {"--retry", "Run the cases that were left out again", &options->retry},
      {"--kept", "Run nothing, and score the cases that have evidence", &options->kept},
      {"--seed", "Make this many cases, by putting faults into the project", &seeding.count},
      {"--into", "With --seed: the folder for the cases", &options->into},
      {"--regression", "With --seed: hide each fault in a change of many lines",
       &seeding.regression},
      {"--random-seed", "With --seed: which faults to choose (default: 1)", &seeding.random_seed},
      {"--timeout", "With --seed: seconds that one test may take", &seeding.timeout_seconds}};
  return Subcommand{
      "eval",
      "Score the rankings on known bugs, or seed such bugs",
      arguments,
      &seeding.arguments,
      [options](const Monitor& monitor) { return run(*options, monitor); },
      {{"culprit eval cases --brief", "Score every method on a folder of bugs with known answers."},
       {"culprit eval my-project --seed 20 --into cases",
        "Make such a folder, by putting faults into a project whose tests pass."}}};
});

}  // namespace
}  // namespace culprit::cli
