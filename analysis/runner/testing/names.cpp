#include "analysis/runner/testing/names.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

namespace culprit {
namespace {

using Places = std::map<std::string, std::set<std::string>>;

void number_repeats(std::vector<Case>& cases) {
  std::set<std::string> taken;
  std::map<std::string, int> repeats;
  for (Case& each : cases) {
    const std::string name = each.name();
    while (!taken.insert(each.name()).second) {
      each.result.test.name = fmt::format("{} #{}", name, 1 + ++repeats[name]);
    }
  }
}

}  // namespace

std::string to_fnmatch(const std::string& pattern) {
  std::string escaped;
  for (const char c : pattern) {
    if (c == '[' || c == '\\') escaped += '\\';
    escaped += c;
  }
  return escaped;
}

bool matches_any(const std::vector<std::string>& patterns, const std::string& name) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return fnmatch(to_fnmatch(pattern).c_str(), name.c_str(), 0) == 0;
  });
}

std::string qualified(const std::string& name, const std::string& place) {
  return fmt::format("{} [{}]", name, place);
}

std::string unqualified(const std::string& name) {
  return name.ends_with(']') ? name.substr(0, name.rfind(" [")) : name;
}

std::string without_number(const std::string& name) { return name.substr(0, name.rfind(" #")); }

void make_unique_in_command(std::vector<Case>& cases) {
  Places programs;
  for (const Case& each : cases) programs[each.name()].insert(each.program);
  for (Case& each : cases) {
    if (programs[each.name()].size() > 1)
      each.result.test.name = qualified(each.name(), each.program);
  }
  number_repeats(cases);
}

void make_unique_in_project(std::vector<Case>& cases, const Places& settled) {
  Places commands;
  for (const Case& each : cases) commands[each.name()].insert(each.result.test.command);
  for (const auto& [command, names] : settled) {
    const std::string suffix = qualified("", command);
    for (const std::string& name : names) {
      const std::size_t length = name.size() - (name.ends_with(suffix) ? suffix.size() : 0);
      commands[name.substr(0, length)].insert(command);
    }
  }
  for (Case& each : cases) {
    TestCase& test = each.result.test;
    if (commands[test.name].size() > 1 && test.name != test.command) {
      test.name = qualified(test.name, test.command);
    }
  }
  number_repeats(cases);
}

}  // namespace culprit
