// What every form of report picks from a diagnosis, so that they all agree.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/diagnosis/diagnosis.h"

namespace culprit::report {

/// People read about this many suspects, and then give up.
inline constexpr std::size_t usual_top = 5;

/// The text of each file as it was tested.
using Sources = std::map<std::string, std::string>;

/// An <svg> element for some of the lines.
using Pictures = std::map<SourceLine, std::string>;

enum class Heat { high, medium, low };

std::string_view to_string(Heat heat);

/// From 1. The suspect must be one of the diagnosis's own.
std::uint32_t rank_of(const Diagnosis& diagnosis, const Suspect& suspect);
Heat heat_of(const Diagnosis& diagnosis, const Suspect& suspect);

/// A group of failures and its best suspects.
struct Cause {
  std::string title;  ///< Empty if it is the only one.
  std::vector<const Suspect*> suspects;
};

std::vector<Cause> causes_of(const Diagnosis& diagnosis, std::size_t top);

/// The suspects of all causes, in the order in which they are shown.
std::vector<const Suspect*> shown_suspects(const Diagnosis& diagnosis, std::size_t top);

/// The first few, which is as many as are worth their messages.
std::vector<const TestCase*> shown_failures(const Diagnosis& diagnosis);

/// Failing tests by the line of their failing check, which parameterised ones share, or else of the
/// test. When a whole suite is red, only some.
std::map<SourceLine, std::vector<const TestCase*>> failed_checks(const Diagnosis& diagnosis);

/// They are named even if none of their lines is: the function is found more often than the line.
std::span<const FunctionSummary> likeliest_functions(const Diagnosis& diagnosis);

/// In the order of their numbers.
std::vector<const Fix*> all_fixes(const Diagnosis& diagnosis);

/// Whether a fix is not yet verified, and the files are still those that it can be checked on.
bool awaits_verification(const Diagnosis& diagnosis);

/// The dependence chain with the suspect in its place.
std::vector<ChainStep> way_to_failure(const Suspect& suspect);

}  // namespace culprit::report
