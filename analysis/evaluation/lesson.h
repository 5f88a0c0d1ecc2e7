// What a bug's fix, and the edits that passed on its faulty lines, teach about corrections.
#pragma once

#include <optional>

#include "analysis/evaluation/kept_evidence.h"
#include "analysis/tpp/correction.h"

namespace culprit::evaluation {

/// The kind of the one small change that turns one text into the other, if one does. It has `from`
/// and `to` if it replaces a terminal.
std::optional<Change> change_between(std::string_view buggy, std::string_view fixed);

tpp::Lesson lesson_of(const Bug& bug, const Evidence& evidence);

}  // namespace culprit::evaluation
