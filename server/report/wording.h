// The words that reports and editors share. They are plain, and may hold any of the user's bytes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/diagnosis/diagnosis.h"

namespace culprit::report {

inline constexpr std::string_view not_proof =
    "Passing the tests is not proof that a fix is right, so read it first.";

/// "src/ring.cpp:18"
std::string place(const std::string& file, std::uint32_t line);

std::vector<std::string> failing_names(const Diagnosis& diagnosis);

/// "2 of 7 tests fail", "7 tests pass"
std::string verdicts(const Diagnosis& diagnosis);

/// Sentences on tests that count for nothing, and on files that have changed since the run.
std::vector<std::string> warnings(const Diagnosis& diagnosis);

/// Sentences for after the suspects: the likeliest functions, the experiments, the caveats.
std::vector<std::string> remarks(const Diagnosis& diagnosis);

/// "failed", "crashed", "timed out"
std::string_view outcome(const TestCase& test);

/// The start of a failing test's message.
std::vector<std::string> message_lines(const TestCase& test);

/// The same for one of failed_checks(), after "Ring.Wraps and 2 more failed: ".
std::vector<std::string> check_lines(const std::vector<const TestCase*>& tests);

/// "2 failing and 5 passing tests"
std::string reach(std::size_t failing, std::size_t passing);

/// "Suspect 1 (87%)"
std::string headline(const Diagnosis& diagnosis, const Suspect& suspect);

/// "Evidence, as factors of its odds: experiments x40, coverage x6."; empty if none was weighed.
std::string evidence(const Suspect& suspect);

/// The explanation and then the evidence, a sentence at a time. It is never empty.
std::vector<std::string> sentences(const Suspect& suspect);

/// The same as one paragraph.
std::string paragraph(const Suspect& suspect);

/// The table of seen against expected, with a heading row. The column of contexts, which is the
/// last, is left out if it would tell no row from another.
std::vector<std::vector<std::string>> behaviour_table(const Explanation& explanation);
inline constexpr std::size_t code_column = 2;

/// "passes all 7 tests", "not yet verified"
std::string standing(const Diagnosis& diagnosis, const Fix& fix);

/// "Fix, passes all 7 tests: head_ >= slots_.size()"
std::string fix_title(const Diagnosis& diagnosis, const Fix& fix);

/// The diff without its file names, as lines to show. Each starts with ' ', '-', '+' or '@'.
std::vector<std::string> diff_lines(const Fix& fix);

/// A line of source with its indentation, and without a byte order mark, tabs or a line end.
std::string source_line(std::string_view line);

/// Cuts a text that is too long for a line of any report.
std::string shortened(std::string_view text, std::size_t most_bytes = 200);

/// As printable(), and bytes that are not UTF-8 become U+FFFD.
std::string printable_utf8(std::string_view text);

}  // namespace culprit::report
