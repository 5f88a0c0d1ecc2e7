// A tiny C library with tests, for tests that go through the command line.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "tests/support/scratch.h"

namespace culprit::test {

/// Each test is a C expression that should be true, and is also the test's name. The library is
/// lib.c, and marks its faulty line with the comment FAULT.
class Subject : public Scratch {
 public:
  Subject(const std::string& library, const std::vector<std::string>& tests);

  /// Runs culprit with JSON output. Throws if it exits with status 2.
  nlohmann::json json(const std::string& arguments = "run") const;

  /// The suspect on the line that holds `marker`, and its rank from 1. Throws if there is none.
  std::pair<nlohmann::json, std::size_t> suspect(const nlohmann::json& report,
                                                 const std::string& marker = "FAULT") const;
};

}  // namespace culprit::test
