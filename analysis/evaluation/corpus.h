// Cases as a model learns from them.
#pragma once

#include "analysis/evaluation/evaluate.h"
#include "analysis/tpp/correction.h"
#include "analysis/tpp/training.h"

namespace culprit::evaluation {

struct TrainingCase {
  struct Cause {
    tpp::Suspects suspects;
    std::vector<tpp::Value> buggy;
  };

  std::string name;
  std::string group;
  std::vector<Cause> causes;  ///< One for each group of its failures.
  tpp::Lesson lesson;
  double weight = 1;
};

/// The cases that reproduce, with weights that add up to `weight`. Of the options, those that say
/// which cases there are and which to run count.
std::vector<TrainingCase> read_corpus(const EvaluationOptions& options, double weight,
                                      const Monitor& monitor);

/// Options that name all signals, and which of them come late.
tpp::TrainingOptions default_training();

/// Learns from all cases but those of one group, if one is named. Throws Error if no case has a
/// faulty line that a failing test ran.
tpp::Model train_model(const std::vector<TrainingCase>& corpus, const tpp::TrainingOptions& options,
                       const std::string& without_group, const std::stop_token& stop);

}  // namespace culprit::evaluation
