// An evaluation's results, for people and for programs.
#pragma once

#include <string>

#include "analysis/evaluation/evaluate.h"

namespace culprit::evaluation {

/// The sum comes last, where a terminal leaves it in view. A brief report has only that, and the
/// number of bugs left out.
std::string report_as_text(const Evaluation& evaluation, bool brief);

std::string report_as_json(const Evaluation& evaluation);

/// How often the first ranker's first suspect is faulty, against the probability that it is given.
std::string reliability_plot(const Evaluation& evaluation);

}  // namespace culprit::evaluation
