#include "analysis/evaluation/corpus.h"

#include "analysis/evaluation/lesson.h"
#include "analysis/evidence/signal_list.h"

namespace culprit::evaluation {
namespace {

TrainingCase case_of(const Bug& bug, const Evidence& evidence) {
  TrainingCase own{.name = bug.name, .group = bug.group, .lesson = lesson_of(bug, evidence)};
  const Scorer scorer(evidence.program, bug.faults);
  for (auto& [suspects, lines] : describe_causes(evidence)) {
    std::vector<const Location*> listed;
    listed.reserve(lines.size());
    for (const Location& line : lines) listed.push_back(&line);
    const std::vector<bool> faulty = scorer.faulty_among(listed);
    own.causes.push_back({std::move(suspects), {faulty.begin(), faulty.end()}});
  }
  return own;
}

bool holds_fault(const TrainingCase::Cause& cause) {
  return std::ranges::count(cause.buggy, 1) > 0;
}

}  // namespace

std::vector<TrainingCase> read_corpus(const EvaluationOptions& options, double weight,
                                      const Monitor& monitor) {
  const std::vector<Bug> bugs = find_bugs(options.cases, options.only);
  std::vector<TrainingCase> corpus(bugs.size());
  visit_evidence(bugs, options, "Reading", monitor, [&](std::size_t i, const KeptEvidence& kept) {
    if (kept.left_out.empty()) corpus[i] = case_of(bugs[i], kept.evidence(monitor.stop));
  });
  std::erase_if(corpus, [](const TrainingCase& each) { return each.causes.empty(); });
  for (TrainingCase& each : corpus) each.weight = weight / static_cast<double>(corpus.size());
  return corpus;
}

tpp::TrainingOptions default_training() {
  tpp::TrainingOptions options{.names = signal_names(), .used = signal_names()};
  for (std::size_t i = 0; i < signal_count; ++i) {
    if (signal_kinds[i] == EvidenceKind::experiments) options.late.push_back(all_signal_names[i]);
  }
  return options;
}

tpp::Model train_model(const std::vector<TrainingCase>& corpus, const tpp::TrainingOptions& options,
                       const std::string& without_group, const std::stop_token& stop) {
  std::vector<const TrainingCase*> cases;
  std::vector<tpp::Example> examples;
  double heaviest = 0;
  for (const TrainingCase& each : corpus) {
    if (!without_group.empty() && each.group == without_group) continue;
    cases.push_back(&each);
    heaviest = std::max(heaviest, each.weight);
    const auto shares = static_cast<double>(std::ranges::count_if(each.causes, holds_fault));
    for (const TrainingCase::Cause& cause : each.causes) {
      if (holds_fault(cause))
        examples.push_back({&cause.suspects, cause.buggy, each.weight / shares});
    }
  }
  if (examples.empty()) {
    throw Error("there is nothing to learn from: no case" +
                    (without_group.empty() ? "" : " outside the group " + without_group) +
                    " has a faulty line that a failing test ran",
                "`culprit eval CASES` lists the cases that are left out, and why.");
  }
  tpp::Model model = tpp::train(examples, options, stop);
  for (const TrainingCase* each : cases)
    tpp::learn_corrections(model, each->lesson, each->weight / heaviest);
  return model;
}

}  // namespace culprit::evaluation
