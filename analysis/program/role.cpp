#include "analysis/program/role.h"

#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "analysis/support/byte_order_mark.h"
#include "analysis/support/error.h"
#include "analysis/support/scanning.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

using Reason = std::optional<std::string>;

constexpr std::array<std::string_view, 5> role_names = {"product", "test", "vendored", "generated",
                                                        "system"};
/// Starts the glob of the made_by_build rule. No relative path can match it.
constexpr std::string_view absent_from = "//absent-from";

std::string_view take_trimmed_line(std::string_view& text) {
  return trim(without_byte_order_mark(take_line(text)));
}

bool names_match(std::span<const std::string> globs, std::span<const std::string> names) {
  if (globs.empty()) return true;
  if (names.empty()) return false;
  if (globs[0] == "**") {
    return names_match(globs.subspan(1), names) || names_match(globs, names.subspan(1));
  }
  return fnmatch(globs[0].c_str(), names[0].c_str(), 0) == 0 &&
         names_match(globs.subspan(1), names.subspan(1));
}

Reason why_vendored(std::span<const std::string> folders, const std::string& name) {
  for (const std::string& folder : folders) {
    std::string letters;  // Without separators and version numbers.
    for (const std::string& word : words_of(folder)) letters += word;
    if (is_any(letters,
               {"thirdparty", "rdparty", "vendor", "vendored", "external", "externals", "extern",
                "deps", "dependencies", "subprojects", "vcpkginstalled", "nodemodules", "gnulib",
                "googletest", "googlemock", "gtest", "gmock", "catch"})) {
      return "in the folder " + folder;
    }
  }
  if (is_any(name, {"catch.hpp", "catch_amalgamated.hpp", "catch_amalgamated.cpp", "doctest.h",
                    "gtest.h", "gmock.h", "gtest-all.cc", "gmock-gtest-all.cc"})) {
    return "a copy of a test framework";
  }
  return std::nullopt;
}

/// An include under a condition is taken for a product file's self-test, and does not count.
std::optional<std::string> included_framework(std::string_view text) {
  std::vector<bool> is_guard;
  while (!text.empty()) {
    std::string_view line = take_trimmed_line(text);
    if (!line.starts_with('#')) continue;
    line = trim(line, "# \t");
    if (line.starts_with("if")) {
      is_guard.push_back(line.starts_with("ifndef") && trim(text, " \r\n").starts_with("#define"));
    }
    if (line.starts_with("endif") && !is_guard.empty()) is_guard.pop_back();
    if (!line.starts_with("include") || std::ranges::count(is_guard, false) > 0) continue;
    line = trim(line.substr(std::string_view("include").size()), " \t");
    const std::string_view quoted = trim(line, "<\"");
    const std::string_view header = quoted.substr(0, quoted.find_first_of(">\""));
    if (line.starts_with("<check.h>") ||
        starts_with_any(header, {"catch2/", "boost/test/", "criterion/", "CUnit/", "cppunit/",
                                 "CppUTest/", "cxxtest/", "QtTest", "QTest", "UnitTest++"}) ||
        is_any(header.substr(header.rfind('/') + 1),
               {"gtest.h", "gmock.h", "catch.hpp", "catch_amalgamated.hpp", "doctest.h", "unity.h",
                "unity_fixture.h", "cmocka.h", "munit.h", "greatest.h", "acutest.h", "utest.h",
                "minunit.h", "CuTest.h", "ut.hpp"})) {
      return std::string(header);
    }
  }
  return std::nullopt;
}

Reason why_test(std::span<const std::string> folders, const std::string& name,
                std::string_view text) {
  for (const std::string& folder : folders) {
    const std::vector<std::string> words = words_of(folder);
    if ((!words.empty() && (names_tests(words.front()) || names_tests(words.back()))) ||
        is_any(lower(folder), {"testing", "regress"}) || names_extras(folder)) {
      return "in the folder " + folder;
    }
  }
  const std::string stem = name.substr(0, name.rfind('.'));
  const std::vector<std::string> words = words_of(stem);
  if (!words.empty()) {
    // hit_test.c and latest.c are product code, so a name that only ends so needs more proof.
    const bool has_main = has_any(text, {"main(", "main ("});
    const bool ends_so = names_tests(words.back()) &&
                         (has_main || has_any(text, {"assert", "ASSERT", "EXPECT", "CHECK", "TEST",
                                                     "FAIL", "test_", "Test("}));
    const bool joined = (words.back().ends_with("test") || words.back().ends_with("tests") ||
                         is_any(words.front(), {"check", "unit"})) &&
                        has_main && has_any(lower(text), {"assert", "fail"});
    if (words.front().starts_with("test") || names_tests(words.front()) || ends_so || joined) {
      return "named like a test";
    }
  }
  if (is_any(stem, {"unity", "cmocka", "munit", "greatest", "acutest", "minunit", "CuTest"}) &&
      has_any(lower(text), {"assert"})) {
    return "a test harness";
  }
  const std::optional<std::string> framework = included_framework(text);
  if (!framework) return std::nullopt;
  // doctest is meant to be used within product files.
  const bool among_product =
      !folders.empty() && is_any(folders[0], {"src", "source", "lib", "include"});
  if (framework->ends_with("doctest.h") && among_product) return std::nullopt;
  return "includes " + *framework;
}

/// Only comments count, since a generator holds its banner in a string.
bool has_generated_banner(std::string_view text) {
  text = text.substr(0, 4096);
  std::string comments;
  bool in_block = false;
  while (!text.empty()) {
    const std::string_view line = take_trimmed_line(text);
    in_block |= line.starts_with("/*");
    if (in_block || line.starts_with("//")) {
      comments += "\n" + lower(trim(line, "/*!-= \t"));
    } else if (!line.empty() && !line.starts_with('#')) {
      break;
    }
    if (has_any(line, {"*/"})) in_block = false;
  }
  return (has_any(comments, {"generated"}) &&
          has_any(comments, {"do not edit", "do not modify", "don't edit", "not be edited"})) ||
         has_any(comments, {"@generated", "\ngenerated by ", "\nautomatically generated",
                            "\nauto-generated", "\nautogenerated", "this file was generated",
                            "this file is generated", "file was automatically generated",
                            "file is automatically generated", "file is auto-generated",
                            "a bison parser, made by", "scanner generated by flex"});
}

}  // namespace

std::string_view to_string(Role role) { return role_names.at(static_cast<std::size_t>(role)); }

bool names_tests(std::string_view word) {
  return is_any(word, {"test", "tests", "unittest", "unittests", "testsuite", "selftest",
                       "selftests", "utest", "utests", "tst"});
}

bool names_extras(std::string_view folder) {
  return is_any(lower(folder), {"examples", "samples", "demos", "benchmarks", "benchmark", "bench",
                                "fuzz", "fuzzing", "fuzzers"});
}

bool is_c_or_cpp(std::string_view path) {
  return ends_with_any(lower(path), {".c", ".cc", ".cpp", ".cxx", ".c++", ".h", ".hh", ".hpp",
                                     ".hxx", ".h++", ".inl", ".ipp", ".tcc", ".tpp"});
}

bool path_matches(std::string_view glob, std::string_view path) {
  std::vector<std::string> globs = split(glob, "/");
  if (globs.empty()) return false;
  if (globs.size() == 1 && !glob.starts_with('/')) globs.insert(globs.begin(), "**");
  std::erase(globs, ".");
  return names_match(globs, split(path, "/"));
}

RoleRule made_by_build(const std::string& original) {
  return {Role::generated, std::string(absent_from) + original, "made by the build"};
}

RoleRule parse_role_rule(std::string_view text) {
  const std::size_t colon = text.find(':');
  const auto name = std::ranges::find(role_names, text.substr(0, colon));
  if (colon == text.npos || name == role_names.end()) {
    throw Error("'" + std::string(text) + "' is not a rule of the form ROLE:GLOB",
                "The roles are product, test, vendored and generated.");
  }
  return {static_cast<Role>(name - role_names.begin()), std::string(text.substr(colon + 1)), {}};
}

std::string to_string(const RoleRule& rule) {
  return std::string(to_string(rule.role)) + ":" + rule.glob;
}

Classification classify(std::string_view path, std::string_view text,
                        const std::vector<RoleRule>& rules) {
  const RoleRule* matched = nullptr;
  bool built = false;
  for (const RoleRule& rule : rules) {
    if (rule.glob.starts_with(absent_from)) {
      const std::string original = rule.glob.substr(absent_from.size()) + "/" + std::string(path);
      built = access(original.c_str(), F_OK) != 0;
    } else if (path_matches(rule.glob, path)) {
      matched = &rule;
    }
  }
  // A broad rule must not get a file ranked that the user does not have.
  if (matched != nullptr && !(built && matched->role == Role::product)) {
    return {matched->role, matched->reason.empty() ? "matches " + matched->glob : matched->reason};
  }

  const std::vector<std::string> names = split(path, "/");
  if (names.empty()) return {Role::system, "not a file"};
  const std::span folders(names.begin(), names.end() - 1);
  if (Reason reason = why_vendored(folders, names.back())) return {Role::vendored, *reason};
  if (Reason reason = why_test(folders, names.back(), text)) return {Role::test, *reason};
  if (built) return {Role::generated, "made by the build"};
  if (has_generated_banner(text)) return {Role::generated, "says that it is generated"};
  return {Role::product, "the project's own code"};
}

bool names_script_assertion(std::string_view function) {
  return ends_with_any(function, {"_assert", "Assert", "::assert"}) || function == "assert";
}

}  // namespace culprit
