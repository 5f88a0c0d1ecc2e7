// culprit train: learn a model from bugs whose faulty lines are known.
#include <fmt/format.h>

#include <charconv>
#include <memory>
#include <set>

#include "analysis/evaluation/collection.h"
#include "analysis/evaluation/corpus.h"
#include "analysis/support/text.h"
#include "analysis/tpp/model_file.h"
#include "server/cli/command.h"
#include "server/cli/terminal.h"

namespace culprit::cli {
namespace {

using namespace evaluation;

const std::vector<std::string> structure_names = {"fixed", "learned", "linear"};

struct Options {
  std::vector<std::string> folders;
  std::vector<std::string> work;
  std::vector<std::string> weights;
  std::string output = "culprit.model";
  std::string held_out;
  std::string structure = structure_names.front();
  unsigned classes = tpp::TrainingOptions().classes;
  unsigned modes = tpp::RankingOptions().modes;
  bool generative = false;
  std::vector<std::string> signals;
  unsigned jobs = 0;
  std::optional<double> budget;
  bool kept = false;
};

tpp::TrainingOptions training_of(const Options& options) {
  if (options.classes == 0 || options.modes == 0 ||
      std::size_t{options.classes} + options.modes > tpp::most_parts) {
    throw Error(fmt::format(
        "--classes and --modes must each be at least 1, and together at most {}", tpp::most_parts));
  }
  tpp::TrainingOptions training = default_training();
  training.structure = static_cast<tpp::Structure>(
      std::ranges::find(structure_names, options.structure) - structure_names.begin());
  training.classes = options.classes;
  training.ranking.modes = options.modes;
  training.discriminative = !options.generative;
  if (!options.signals.empty())
    training.used.assign(options.signals.begin(), options.signals.end());
  for (const std::string_view name : training.used) {
    if (std::ranges::count(training.names, name) > 0) continue;
    throw Error(fmt::format("there is no signal named {}", name),
                fmt::format("The signals are: {}.", fmt::join(training.names, ", ")));
  }
  return training;
}

/// An option that is given once serves all folders.
std::vector<std::string> one_for_each(std::vector<std::string> values, std::size_t folders,
                                      std::string_view option, const std::string& otherwise) {
  if (values.size() <= 1) return std::vector(folders, values.empty() ? otherwise : values[0]);
  if (values.size() == folders) return values;
  throw Error(fmt::format("{} is given {} times for {} of cases", option, values.size(),
                          counted(folders, "folder")),
              "Give it once, or once for each.");
}

double weight_of(const std::string& text) {
  double weight = 0;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, weight).ptr != end || !(weight >= 1e-6 && weight <= 1e6))
    throw Error(fmt::format("--weight takes a number from 0.000001 to 1000000, not '{}'", text));
  return weight;
}

int run(const Options& options, const Monitor& monitor) {
  const tpp::TrainingOptions training = training_of(options);
  const std::size_t folders = options.folders.size();
  const std::vector<std::string> work = one_for_each(options.work, folders, "--work", "");
  std::vector<double> weights;
  for (const std::string& text : one_for_each(options.weights, folders, "--weight", "1"))
    weights.push_back(weight_of(text));

  std::vector<TrainingCase> corpus;
  std::set<std::string> groups;
  for (std::size_t i = 0; i < folders; ++i) {
    using enum EvaluationOptions::Run;
    for (TrainingCase& each :
         read_corpus({.cases = options.folders[i],
                      .work = work[i],
                      .jobs = options.jobs,
                      .run = options.kept ? none : missing,
                      .effort = counted_effort(options.budget.value_or(Effort().seconds))},
                     weights[i], monitor)) {
      if (i == 0 && !options.held_out.empty() && !each.group.empty()) groups.insert(each.group);
      corpus.push_back(std::move(each));
    }
  }
  if (!options.held_out.empty() && groups.empty()) {
    throw Error("--held-out needs groups, and no case in " + options.folders[0] + " has one",
                "Name each case's project in its case.toml, as in group = \"ring\".");
  }

  std::size_t done = 0;
  const auto write_model = [&](const std::string& without, const fs::path& file) {
    monitor.progress({"Training", done++, 1 + groups.size(), ""});
    deliver(tpp::encode_model(train_model(corpus, training, without, monitor.stop)), file);
  };
  write_model("", options.output);
  if (!groups.empty()) fs::create_directories(options.held_out);
  for (const std::string& group : groups)
    write_model(group, held_out_model(options.held_out, group));
  deliver(fmt::format("Wrote {}, learned from {}.\n", printable(options.output),
                      counted(corpus.size(), "bug")));
  if (!groups.empty()) {
    deliver(fmt::format("Wrote {} to {}, each learned without one group.\n",
                        counted(groups.size(), "model"), printable(options.held_out)));
  }
  return exit_success;
}

const Registration registration([] {
  const auto options = std::make_shared<Options>();
  const std::vector<Argument> arguments = {
      {"CASES", "Folders of cases, as for eval", &options->folders, {}, true},
      {"--output", "The model's file (default: culprit.model)", &options->output},
      {"--weight", "How much each folder counts, in their order (default: the same)",
       &options->weights},
      {"--held-out", "Also write a model without each group of the first CASES, to this folder",
       &options->held_out},
      {"--structure", "Latent classes (default), LearnSPN, or a plain weighted sum",
       &options->structure, structure_names},
      {"--classes", "Latent classes of each non-terminal", &options->classes},
      {"--modes", "Ways in which a line can look buggy", &options->modes},
      {"--generative", "Fit the likelihood of the data, not that of the ranking",
       &options->generative},
      {"--signal", "Learn from this signal, and no other that is not named", &options->signals},
      {"-j,--jobs", "Cases to work on at once (default: one per core)", &options->jobs},
      {"--work", "Keep builds and evidence in this folder, or one for each CASES", &options->work},
      {.name = "--budget",
       .help = "Seconds of experiments for each case, as for eval (default: 30)",
       .target = &options->budget,
       .variable = "CULPRIT_BUDGET"},
      {"--kept", "Run nothing, and learn from the cases that have evidence", &options->kept}};
  return Subcommand{
      "train",
      "Learn a model from known bugs",
      arguments,
      nullptr,
      [options](const Monitor& monitor) { return run(*options, monitor); },
      {{"culprit train cases --output team.model", "Learn from your own bugs, for run --model."},
       {"culprit train cases --held-out models",
        "Also learn without each project, for a fair score from eval --model models."}}};
});

}  // namespace
}  // namespace culprit::cli
