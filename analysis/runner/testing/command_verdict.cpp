#include "analysis/runner/testing/command_verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "analysis/runner/testing/pattern.h"
#include "analysis/support/byte_order_mark.h"

namespace culprit {
namespace {

const std::string* first_found(const std::vector<std::string>& patterns, std::string_view output) {
  for (const std::string& pattern : patterns) {
    try {
      if (Pattern(pattern, Pattern::Over::whole_text).found_in(output)) return &pattern;
    } catch (const Error&) {
      // CTest takes braces and the like literally where they make no sense as operators.
      if (output.find(pattern) != std::string_view::npos) return &pattern;
    }
  }
  return nullptr;
}

std::string line_around(std::string_view text, std::size_t at) {
  constexpr std::size_t longest = 200;
  if (at == text.size() && (text.empty() || text.back() == '\n')) return "(the end)";
  const std::size_t begin = at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
  return std::string(text.substr(begin, std::min(longest, text.find('\n', at) - begin)));
}

/// Line ends do not count, since the expected file may have been saved with CRLF.
std::optional<std::string> difference(std::string_view output, const fs::path& expected_file) {
  std::string expected = read_file(expected_file);
  if (output == expected) return {};
  if (output.substr(0, 2 * expected.size()).find('\r') == std::string_view::npos) {
    std::erase(expected, '\r');
  }
  if (!output.starts_with(byte_order_mark)) expected = without_byte_order_mark(expected);
  if (output == expected) return {};
  const std::size_t at = std::ranges::mismatch(expected, output).in1 - expected.begin();
  return fmt::format("The output differs from {} at line {}.\nexpected: {}\n  actual: {}",
                     expected_file.string(), 1 + std::count(expected.data(), &expected[at], '\n'),
                     line_around(expected, at), line_around(output, at));
}

/// A shell reports a child's signal as 128 more.
int fatal_signal(const ProcessResult& result) {
  if (result.end == ProcessResult::End::signalled) return result.code;
  const int signal = result.code - 128;
  return std::ranges::count(std::array{SIGILL, SIGABRT, SIGBUS, SIGFPE, SIGSEGV}, signal) * signal;
}

std::optional<std::string> reason_to_fail(const TestCommand& command, const ProcessResult& result,
                                          std::string_view output, bool is_partial) {
  if (const std::string* pattern = first_found(command.fail_patterns, result.output)) {
    return fmt::format("The output matches '{}'.", *pattern);
  }
  if (!command.pass_patterns.empty()) {
    if (is_partial || first_found(command.pass_patterns, result.output) != nullptr) return {};
    return fmt::format("The output does not match '{}'.",
                       fmt::join(command.pass_patterns, "' or '"));
  }
  if (const int expected = command.harness.expected_status; result.code != expected) {
    return fmt::format("Exited with status {}{}.", result.code,
                       expected == 0 ? "" : fmt::format(" instead of {}", expected));
  }
  if (!command.expected_output) return {};
  return difference(output, command.command.directory / *command.expected_output);
}

}  // namespace

std::string describe_hang(const Hang& hang) {
  if (hang.ran_out_of_memory) return "Stopped when it had taken half of the machine's memory.";
  return fmt::format("Still running after {:.0f} s{}. If it is only slow, raise --timeout.",
                     hang.seconds,
                     hang.ran_away ? ", with over 1,000 times the work of its last pass" : "");
}

CommandVerdict judge_command(const TestCommand& command, const Attempt& attempt, bool is_partial) {
  const ProcessResult& result = attempt.result();
  if (!attempt.hangs().empty() && !result.succeeded()) {
    return {Verdict::timeout, describe_hang(attempt.hangs().front())};
  }
  return judge_ending(command, result, attempt.output(), is_partial);
}

CommandVerdict judge_ending(const TestCommand& command, const ProcessResult& result,
                            std::string_view output, bool is_partial) {
  const int signal = fatal_signal(result);
  CommandVerdict crash = {Verdict::crashed,
                          signal != 0 ? fmt::format("{}.", strsignal(signal)) : ""};
  if (result.end == ProcessResult::End::signalled) return crash;
  if (result.code == command.skip_status ||
      first_found(command.skip_patterns, result.output) != nullptr) {
    return {.verdict = Verdict::skipped};
  }
  const auto reason = reason_to_fail(command, result, output, is_partial);
  if (reason.has_value() == command.will_fail) return {};
  if (!reason) return {Verdict::failed, "It passed, but is expected to fail."};
  return signal != 0 ? crash : CommandVerdict{Verdict::failed, *reason};
}

}  // namespace culprit
