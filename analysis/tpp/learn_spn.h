// Structure learning: LearnSPN (Gens and Domingos, ICML 2013).
#pragma once

#include "analysis/tpp/em.h"

namespace culprit::tpp {

/// Adds a network over all attributes to the model's. Attributes that are independent in the rows
/// become factors of a product; otherwise the rows are clustered, and become terms of a sum.
UnitId learn_spn(Model& model, std::vector<Row> rows, Random& random);

/// Replaces the networks over attributes. Lines are divided by their likeliest classes; a rule with
/// enough lines in a class gets a network of its own, and the other rules share one.
void learn_structure(Model& model, std::span<const Sample> samples, Random& random);

}  // namespace culprit::tpp
