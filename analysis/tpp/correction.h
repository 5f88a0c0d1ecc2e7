// Fault correction: how likely a change is to be the one that a faulty line needs.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/program/change.h"
#include "analysis/program/unit.h"
#include "analysis/tpp/model.h"

namespace culprit {

bool swaps_operator(ChangeKind kind);

/// That this is the correction, given that its line is the faulty one, before any training.
double believed_probability(const Change& change);

/// The buggy terminal is an attribute, and the true one is hidden. So the probability of a new
/// terminal is how often such a slip is made, times how much better the model finds it to suit the
/// tree around it; the likeliest is the MAP state. Changes of the tree's shape, which reorder,
/// insert or delete one statement or operand, have the first factor alone.
class Corrector {
 public:
  /// An empty path stands for the default model. Throws Error if the model cannot be used.
  Corrector(const Program& program, const std::string& model_path);
  Corrector(const Program& program, tpp::Model model);

  /// That this is the correction, given that its line is the faulty one.
  double probability(const Change& change);

 private:
  /// A terminal on a line, and by how much its context favours each value.
  struct Place {
    tpp::Symbol symbol;
    std::vector<double> support;
  };

  double count(const std::string& name) const;
  double rate_of_kind(ChangeKind kind) const;
  double share_within_kind(const Change& change) const;
  double fit_to_context(const Change& change);
  const std::vector<Place>& places_on(const SourceLine& line);

  const Program& program_;
  tpp::Model model_;
  std::map<SourceLine, std::vector<Place>> places_;
};

namespace tpp {

/// What one bug teaches about corrections.
struct Lesson {
  std::vector<Production> constructs;  ///< Those of a faulty line.
  /// The changes that correct it, if any does. One whose rank is unknown has no alternatives.
  std::vector<Change> corrections;
};

/// The productions of all constructs in the statements and conditions that start on a line.
std::vector<Production> constructs_on(const Program& program, const SourceLine& line);

void learn_corrections(Model& model, const Lesson& lesson, double weight);

}  // namespace tpp
}  // namespace culprit
