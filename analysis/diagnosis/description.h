// The lines that a group of failures ran, in the form that a model reads.
#pragma once

#include "analysis/evidence/inquiry.h"
#include "analysis/evidence/signals.h"
#include "analysis/tpp/localisation.h"

namespace culprit {

/// The lines are in the order of Inquiry::lines, with the prior odds that `log_prior` gives them.
tpp::Suspects describe(const Inquiry& inquiry, const SignalTable& table,
                       const std::function<double(const SignalRow&)>& log_prior);

}  // namespace culprit
