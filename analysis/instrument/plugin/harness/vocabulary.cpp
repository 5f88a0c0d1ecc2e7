#include "analysis/instrument/plugin/harness/vocabulary.h"

#include <algorithm>
#include <numeric>

#include "analysis/support/words.h"

namespace culprit::plugin {
namespace {

using Words = std::vector<std::string>;

bool is_failure_word(std::string_view word) {
  return is_any(word, {"fail", "fails", "failed", "failure", "failures", "failing"});
}

bool is_error_word(std::string_view word) {
  return is_any(word, {"errors", "errs", "error", "bad"});
}

bool is_skip_word(std::string_view word) {
  return is_any(word, {"skip", "skips", "skipped", "ignored", "ignores"});
}

/// Short words are mostly prefixes, such as `g_` or a library's initials.
bool is_neutral(std::string_view word) {
  return word.size() <= 2 ||
         is_any(word,
                {"num",    "number", "count",   "counter",   "cnt",        "total",  "test",
                 "tests",  "case",   "cases",   "check",     "checks",     "assert", "asserts",
                 "any",    "has",    "current", "assertion", "assertions", "cur",    "global",
                 "status", "flag",   "unit",    "the",       "this",       "local",  "expect"});
}

/// Also takes apart `nfailures` and `failcount`.
Words fine_words(std::string_view name) {
  Words words = words_of(name);
  for (std::string& word : words) {
    for (const std::string_view start : {"num", "test", "n", "l"}) {
      const std::string rest = word.substr(word.starts_with(start) ? start.size() : 0);
      if (is_failure_word(rest) || is_error_word(rest) || is_skip_word(rest)) word = rest;
    }
    if (word == "failcount" || word == "failcnt") word = "fail";
  }
  return words;
}

bool is_only_about(const Words& words, bool (*subject)(std::string_view)) {
  return std::ranges::any_of(words, subject) && std::ranges::all_of(words, [&](const auto& word) {
           return subject(word) || is_neutral(word);
         });
}

std::string joined(Words::const_iterator begin, Words::const_iterator end) {
  return std::accumulate(begin, end, std::string());
}

bool is_fixture_word(std::string_view word) {
  return is_any(word, {"setup", "teardown", "cleanup", "fixture", "main", "suite", "runner"});
}

}  // namespace

std::optional<CulpritMark> what_variable_counts(std::string_view name) {
  const Words words = fine_words(name);
  if (is_only_about(words, is_failure_word)) return culprit_mark_failure;
  if (is_only_about(words, is_error_word)) return culprit_mark_doubt;
  if (is_only_about(words, is_skip_word)) return culprit_mark_skip;
  return std::nullopt;
}

bool names_failure_path(std::string_view function) {
  return std::ranges::any_of(fine_words(function), is_failure_word) && !names_test(function);
}

bool names_test(std::string_view function) {
  const Words words = words_of(function);
  if (words.empty()) return false;
  if (words.front() == "test") {
    const std::string rest = joined(words.begin() + 1, words.end());
    // Digits are no words, and `test1` is a test.
    if (function.find_first_of("0123456789") != std::string_view::npos) return true;
    return !rest.empty() && !is_fixture_word(rest) &&
           !is_any(rest, {"all", "helper", "fail", "failed", "pass", "ok", "passed", "summary",
                          "report", "assert"});
  }
  return words.size() > 1 && words.back() == "test" &&
         !is_fixture_word(joined(words.begin(), words.end() - 1)) &&
         !is_any(words[words.size() - 2],
                 {"run", "prepare", "begin", "start", "end", "finish", "init", "conclude", "next",
                  "skip", "fail", "pass", "do", "per"});
}

bool names_fixture(std::string_view function) {
  const Words words = words_of(function);
  return std::ranges::count(words, "test") == 0 &&
         (is_fixture_word(joined(words.begin(), words.end())) ||
          std::ranges::any_of(
              words, [](const auto& word) { return is_any(word, {"setup", "teardown"}); }));
}

bool names_label(std::string_view parameter) {
  return std::ranges::any_of(words_of(parameter),
                             [](const std::string& word) {
                               return is_any(
                                   word, {"name", "label", "title", "what", "test", "desc",
                                          "description", "msg", "message", "expr", "expression"});
                             }) &&
         !has_any(lower(parameter), {"file", "func"});
}

}  // namespace culprit::plugin
