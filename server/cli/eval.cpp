// culprit eval: score the rankings on bugs whose faulty lines are known.
#include <memory>

#include "analysis/evaluation/evaluate.h"
#include "analysis/evaluation/report.h"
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
  bool ablate = false;
  bool paper = false;
  bool fresh = false;
  bool retry = false;
  bool kept = false;
  bool brief = false;
  std::string format = "text";
  std::string output;
  std::string signals;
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

int score(const Options& options, const Monitor& monitor) {
  std::vector<std::string> methods = options.methods;
  if (methods.empty() && !options.paper) methods.assign(method_names.begin(), method_names.end());
  if (!options.signals.empty()) methods.emplace_back(to_string(Method::fused));
  const Evaluation evaluation =
      evaluate({.cases = options.folder,
                .only = options.only,
                .work = options.work,
                .jobs = options.jobs,
                .run = cases_to_run(options),
                .rankers = choose_rankers(methods, options.without, options.ablate),
                .keep_signals = !options.signals.empty(),
                .paper = options.paper},
               monitor);
  if (!options.signals.empty()) deliver(signal_table(evaluation), options.signals);
  deliver(options.format == "json" ? report_as_json(evaluation)
                                   : report_as_text(evaluation, options.brief),
          options.output);
  return exit_success;
}

const Registration registration([] {
  const auto options = std::make_shared<Options>();
  const std::vector<Argument> arguments = {
      {"DIR", "The folder of cases", &options->folder, {}, true},
      {"--only", "Take only the cases whose names match this pattern", &options->only},
      {"--method",
       "A method to score (default: all)",
       &options->methods,
       {method_names.begin(), method_names.end()}},
      {"--without", "A kind of evidence that fused is to do without", &options->without},
      {"--ablate", "Also score fused without each kind of evidence in turn", &options->ablate},
      {"--paper", "Give the PPDG paper's measures", &options->paper},
      {"--signals", "Write each ranked line's signals to this file, as TSV", &options->signals},
      {"--format", "Default: text", &options->format, {"text", "json"}},
      {"--brief", "Print only the sums", &options->brief},
      {"--output", "Write the result to this file", &options->output},
      {"-j,--jobs", "Cases to work on at once (default: one per core)", &options->jobs},
      {"--work", "Keep builds and evidence in this folder", &options->work},
      {"--fresh", "Run every case again, in place of its kept evidence", &options->fresh},
      {"--retry", "Run the cases that were left out again", &options->retry},
      {"--kept", "Run nothing, and score the cases that have evidence", &options->kept}};
  return Subcommand{"eval", "Score the rankings on bugs whose faulty lines are known", arguments,
                    nullptr,
                    [options](const Monitor& monitor) { return score(*options, monitor); }};
});

}  // namespace
}  // namespace culprit::cli
