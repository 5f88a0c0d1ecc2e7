#include "analysis/runner/config/config.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <set>

#include "analysis/support/error.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

using Reader = std::function<void(const toml::node&)>;
using Keys = std::map<std::string, Reader, std::less<>>;

std::string origin_of(const toml::source_region& region) {
  return fmt::format("{}:{}", config_name, region.begin.line);
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t best = std::min({row[j] + 1, row[j + 1] + 1, diagonal + (c != b[j])});
      diagonal = std::exchange(row[j + 1], best);
    }
  }
  return row.back();
}

std::string suggest(std::string_view wrong, const std::vector<std::string>& valid) {
  const std::string typed = lower(wrong.substr(0, 64));
  const auto distance = [&](const std::string& name) {
    const bool is_part = typed.size() > 2 && (has_any(name, {typed}) || has_any(typed, {name}));
    const std::size_t edits = edit_distance(typed, name);
    return std::pair(edits > 2 && !is_part, edits);
  };
  return fmt::format("Did you mean '{}'? Valid here: {}.", std::ranges::min(valid, {}, distance),
                     fmt::join(valid, ", "));
}

/// Thrown by the readers of values; read_table adds the key and the line.
[[noreturn]] void must_be(const std::string& what, const std::string& remedy = {}) {
  throw Error("must be " + what, remedy);
}

/// An Error that already names its line.
class Mistake : public Error {
 public:
  Mistake(const toml::source_region& region, const std::string& cause, const std::string& remedy)
      : Error(origin_of(region) + ": " + cause, remedy) {}
};

std::string text_of(const toml::node& node) {
  if (!node.is_string()) must_be("a string, in quotes");
  return node.as_string()->get();
}

/// One string counts as a list of one.
std::vector<std::string> list_of(const toml::node& node) {
  if (node.is_string()) return {text_of(node)};
  if (!node.is_array()) must_be(R"(a list of strings, such as ["a", "b"])");
  std::vector<std::string> items;
  for (const toml::node& item : *node.as_array()) {
    if (!item.is_string()) must_be("a list of strings, each in quotes");
    items.push_back(text_of(item));
  }
  return items;
}

std::string path_of(const toml::node& node) {
  const fs::path path = fs::path(text_of(node)).lexically_normal();
  if (path.is_absolute() || (!path.empty() && *path.begin() == "..")) {
    must_be("a path within the project, relative to " + std::string(config_name));
  }
  return path == "." ? "" : std::string(trim(path.native(), "/"));
}

double seconds_of(const toml::node& node) {
  const double seconds = node.value_or(0.0);
  if (!(seconds > 0 && seconds < 1e9)) must_be("a positive number of seconds, without quotes");
  return seconds;
}

bool flag_of(const toml::node& node) {
  if (!node.is_boolean()) must_be("true or false, without quotes");
  return node.as_boolean()->get();
}

int status_of(const toml::node& node) {
  const int status = node.is_integer() ? node.value_or(-1) : -1;
  if (status < 0 || status > 255) must_be("an exit status from 0 to 255");
  return status;
}

const toml::table& table_of(const toml::node& node) {
  if (!node.is_table()) must_be("a table");
  return *node.as_table();
}

std::map<std::string, std::string> variables_of(const toml::node& node) {
  std::map<std::string, std::string> variables;
  for (const auto& [name, value] : table_of(node)) {
    if (!value.is_string() && !value.is_integer()) {
      throw Mistake(name.source(), fmt::format("'{}' must be a string, in quotes", name.str()), "");
    }
    variables.emplace(
        name.str(), value.is_string() ? text_of(value) : std::to_string(value.as_integer()->get()));
  }
  return variables;
}

std::string build_system_of(const toml::node& node) {
  const std::vector<std::string> systems = {"cmake", "meson", "autotools", "make"};
  std::string name = lower(text_of(node));
  if (std::ranges::count(systems, name) == 0) must_be("a known system", suggest(name, systems));
  return name;
}

template <class Target, class Value>
Reader into(Target& target, Value (*read)(const toml::node&)) {
  return [&target, read](const toml::node& node) { target = read(node); };
}

/// `top` holds the keys of the top level, which are easily put below a table's header by mistake.
void read_table(const toml::table& table, const Keys& keys, const Keys& top) {
  for (const auto& [key, value] : table) {
    const auto reader = keys.find(key.str());
    if (reader == keys.end()) {
      std::vector<std::string> valid;
      for (const auto& [name, unused] : keys) valid.push_back(name);
      throw Mistake(key.source(), fmt::format("unknown key '{}'", key.str()),
                    top.contains(key.str()) ? "Move it above the file's first [table]."
                                            : suggest(key.str(), valid));
    }
    try {
      reader->second(value);
    } catch (const Mistake&) {
      throw;
    } catch (const Error& error) {
      const char* form = std::string_view(error.what()).starts_with("must") ? "" : "is wrong: ";
      throw Mistake(key.source(), fmt::format("'{}' {}{}", key.str(), form, error.what()),
                    error.remedy());
    }
  }
}

Keys keys_of(HarnessRules& rules) {
  Keys keys;
  for (const std::string_view key : harness_keys()) {
    keys.emplace(key, [&rules, key](const toml::node& node) {
      const char* separator = key.ends_with("pattern") ? "|" : " ";
      set_harness_key(rules, key, fmt::to_string(fmt::join(list_of(node), separator)));
    });
  }
  return keys;
}

std::vector<RoleRule> read_roles(const toml::table& table, const Keys& top) {
  std::vector<RoleRule> rules;
  Keys keys;
  for (const Role role : {Role::product, Role::test, Role::vendored, Role::generated}) {
    keys.emplace(to_string(role), [&rules, role](const toml::node& node) {
      for (const std::string& glob : list_of(node)) {
        rules.push_back({role, glob, fmt::format("{} in {}", glob, config_name)});
      }
    });
  }
  read_table(table, keys, top);
  std::ranges::stable_sort(rules, {}, [](const RoleRule& rule) {
    return rule.glob.size() - std::ranges::count(rule.glob, '*');
  });
  return rules;
}

TestConfig read_test(const toml::table& table, const HarnessRules& harness, const Keys& top) {
  TestConfig test = {.origin = origin_of(table.source())};
  TestCommand& settings = test.settings;
  settings.harness = harness;
  Keys keys = keys_of(settings.harness);
  keys.insert({{"name", into(settings.name, text_of)},
               {"command", into(test.command, text_of)},
               {"directory", into(settings.command.directory, path_of)},
               {"environment", into(settings.command.environment, variables_of)},
               {"stdin", into(settings.command.input, path_of)},
               {"inputs", into(test.inputs, path_of)},
               {"expected", into(test.expected, path_of)},
               {"timeout", into(settings.timeout_seconds, seconds_of)},
               {"serial", into(settings.serial, flag_of)},
               {"will_fail", into(settings.will_fail, flag_of)},
               {"status", into(settings.harness.expected_status, status_of)},
               {"skip_status", into(settings.skip_status, status_of)},
               {"pass_output", into(settings.pass_patterns, list_of)},
               {"fail_output", into(settings.fail_patterns, list_of)}});
  read_table(table, keys, top);
  if (trim(test.command).empty()) {
    throw Mistake(table.source(), "this [[test]] has no command",
                  R"(Add a line such as: command = "./unit")");
  }
  return test;
}

std::vector<TestConfig> read_tests(const toml::node& node, const HarnessRules& harness,
                                   const Keys& top) {
  if (!node.is_array_of_tables()) {
    throw Mistake(node.source(), "'test' must be a list of tables",
                  R"(Start each test with [[test]], in two brackets, then: command = "./unit")");
  }
  std::vector<TestConfig> tests;
  std::set<std::string> names;
  for (const toml::node& item : *node.as_array()) {
    tests.push_back(read_test(*item.as_table(), harness, top));
    const std::string& name = tests.back().settings.name;
    if (!name.empty() && !names.insert(name).second) {
      throw Mistake(item.source(), fmt::format("two tests are named '{}'", name), "Rename one.");
    }
  }
  return tests;
}

}  // namespace

Config read_config(const fs::path& root) {
  Config config;
  if (!fs::exists(root / config_name)) return config;
  toml::table file;
  try {
    file = toml::parse(read_file(root / config_name));
  } catch (const toml::parse_error& error) {
    throw Mistake(error.source(), std::string(error.description()),
                  "The file must be TOML in UTF-8, with text in straight quotes.");
  }

  Keys top;
  top = {
      {"build", into(config.build, text_of)},
      {"build_system", into(config.build_system, build_system_of)},
      {"build_root", into(config.build_root, path_of)},
      {"preset", into(config.preset, text_of)},
      {"options", into(config.options, list_of)},
      {"targets", into(config.targets, list_of)},
      {"exclude", into(config.exclude, list_of)},
      {"set_aside", into(config.set_aside, list_of)},
      {"timeout", into(config.timeout_seconds, seconds_of)},
      {"model", into(config.model, text_of)},
      {"discover", into(config.discover, flag_of)},
      {"environment", into(config.environment, variables_of)},
      {"roles", [&](const toml::node& node) { config.roles = read_roles(table_of(node), top); }},
      {"harness",
       [&](const toml::node& node) { read_table(table_of(node), keys_of(config.harness), top); }},
      // toml++ visits keys in alphabetical order, so [harness] has been read by now.
      {"test",
       [&](const toml::node& node) { config.tests = read_tests(node, config.harness, top); }}};
  read_table(file, top, top);
  return config;
}

}  // namespace culprit
