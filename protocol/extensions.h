// Culprit's additions to LSP, for clients that ask for them. docs/protocol.md describes them.
#pragma once

#include "protocol/types.h"

namespace culprit::protocol {

inline constexpr int extensions_version = 1;

struct Fix {
  std::string id;
  std::string summary;
  std::string standing;  ///< "passes all 7 tests"
  bool verified = false;
};

struct Suspect {
  std::uint32_t rank = 0;
  double probability = 0;
  std::string percentage;
  std::string heat;  ///< "high", "medium" or "low".
  Location location;
  std::uint32_t tested_line = 0;
  std::string function;
  std::string source;
  std::string reason;
  std::string values;
  std::string remark;
  std::string evidence;
  std::vector<RelatedInformation> chain;
  std::vector<Fix> fixes;  ///< Those that can be applied now, best first.
};

struct SuspectFunction {
  std::string name;
  std::string percentage;
  std::optional<Location> location;
  std::vector<std::uint32_t> ranks;  ///< Of the listed suspects that it holds.
};

struct SuspectsParams {
  std::string root;
  std::vector<Suspect> suspects;
  std::vector<SuspectFunction> functions;
  std::vector<std::string> notes;
};

struct Test {
  std::string name;
  std::string verdict;
  std::string message;
  std::optional<Location> definition;
  std::optional<Location> failure;

  bool operator==(const Test&) const = default;
};

struct TestsParams {
  std::string root;
  std::vector<Test> tests;
};

struct StatusParams {
  std::string root;
  /// "unknown", "running", "experimenting", "passing", "failing" or "error".
  std::string state;
  std::string message;
  std::uint32_t failing = 0;
};

struct Graph {
  std::string svg;
};

struct DebugCommand {
  std::vector<std::string> arguments;  ///< The program comes first.
};

}  // namespace culprit::protocol
