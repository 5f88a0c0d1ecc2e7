// States and values in the user's words.
#pragma once

#include <string>
#include <vector>

#include "analysis/ppdg/decoder.h"

namespace culprit {

/// "line 12" within the same file as `from`, and otherwise "src/a.c:12".
std::string place_phrase(const Location& place, const std::string& from);

/// "line 4", "the caller" or "elsewhere".
std::string origin_phrase(const Function& function, const Node& user, const Use& use,
                          Definition definition);

/// "a < m", "a from line 4, m from line 1", or "ran" where there is nothing to tell apart.
std::string state_phrase(const Function& function, const Node& node, State state);

/// A state's phrase as it must be after "had": "a < m", "ok true", "c choose case 1".
std::string after_had(std::string state);

/// "a < m at line 3", "line 4 had not run": one for each parent that can vary.
/// With `only_unlike`, leaves out the parents that have the same state there.
std::vector<std::string> context_phrases(const TraceDecoder& decoder,
                                         const Configuration& configuration,
                                         const Configuration* only_unlike = nullptr);

/// "both failing tests", "3 of 57 passing tests".
std::string share_phrase(std::uint32_t some, std::uint32_t all, std::string_view kind);

double value_number(const Capture& capture, std::uint64_t bits);

/// Addresses change from run to run, so a pointer is only null or not.
std::string value_phrase(const Capture& capture, std::uint64_t bits);

}  // namespace culprit
