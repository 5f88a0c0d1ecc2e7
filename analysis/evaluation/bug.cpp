#include "analysis/evaluation/bug.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>

#include <sstream>
#include <utility>

#include "analysis/runner/testing/names.h"
#include "analysis/support/scanning.h"

namespace culprit::evaluation {
namespace {

class CaseReader {
 public:
  explicit CaseReader(const fs::path& folder) : folder_(folder), file_(folder / case_file_name) {}

  Bug read(const std::string& name) const {
    Bug bug{.name = name};
    const toml::table table = parse();
    for (const auto& [key, value] : table) read_key(key.str(), value, bug);
    if (bug.project.empty()) {
      if (!fs::is_directory(folder_ / "project")) {
        throw Error(file_.string() + ": there is no `project` key, and no folder of that name",
                    "Name the project's folder, as in project = \"../project\".");
      }
      bug.project = fs::canonical(folder_ / "project");
    }
    if (bug.faults.empty()) {
      throw Error(file_.string() + ": no faulty line is given",
                  "Add them, as in faults = [\"src/ring.c:18\"].");
    }
    for (const SourceLine& fault : bug.faults) require_line(bug, fault, *table.get("faults"));
    return bug;
  }

 private:
  [[noreturn]] void fail(const toml::source_region& place, std::string_view cause,
                         const std::string& remedy = {}) const {
    throw Error(fmt::format("{}:{}: {}", file_.string(), place.begin.line, cause), remedy);
  }

  toml::table parse() const try {
    return toml::parse(read_file(file_));
  } catch (const toml::parse_error& error) {
    fail(error.source(), error.description());
  }

  void read_key(std::string_view key, const toml::node& value, Bug& bug) const {
    if (key == "project") {
      bug.project = existing_folder(key, value);
    } else if (key == "buggy") {
      bug.buggy = overlay(key, value);
    } else if (key == "fixed") {
      bug.fixed = overlay(key, value);
    } else if (key == "before") {
      bug.before = overlay(key, value);
    } else if (key == "group") {
      bug.group = text(key, value);
    } else if (key == "faults") {
      for (const std::string& place : texts(key, value)) bug.faults.push_back(fault(place, value));
    } else if (key == "arguments") {
      bug.arguments = texts(key, value);
    } else if (key == "timeout") {
      bug.timeout_seconds = value.value<double>();
      const bool in_range = bug.timeout_seconds > 0 && bug.timeout_seconds <= 1e9;
      if (!in_range) fail(value.source(), "timeout must be a number of seconds above 0");
    } else {
      fail(value.source(), fmt::format("unknown key '{}'", key),
           "The keys are project, buggy, fixed, before, group, faults, arguments and timeout.");
    }
  }

  std::string text(std::string_view key, const toml::node& value) const {
    if (!value.is_string()) fail(value.source(), fmt::format("{} takes text, in quotes", key));
    return value.as_string()->get();
  }

  std::vector<std::string> texts(std::string_view key, const toml::node& value) const {
    if (!value.is_array()) return {text(key, value)};
    std::vector<std::string> items;
    for (const toml::node& item : *value.as_array()) items.push_back(text(key, item));
    return items;
  }

  fs::path existing_folder(std::string_view key, const toml::node& value) const {
    const fs::path path = folder_ / text(key, value);
    if (!fs::is_directory(path)) {
      fail(value.source(), fmt::format("{} names {}, which is not a folder", key, path.string()),
           "Paths are relative to the folder of case.toml.");
    }
    return fs::canonical(path);
  }

  Overlay overlay(std::string_view key, const toml::node& value) const {
    return text(key, value).empty() ? Overlay() : existing_folder(key, value);
  }

  SourceLine fault(const std::string& place, const toml::node& value) const {
    std::string_view path = place;
    const std::uint32_t line = take_last_number(path).value_or(0);
    const fs::path file = path;
    if (line == 0 || !file.is_relative()) {
      fail(value.source(), fmt::format("the fault '{}' is not FILE:LINE", place),
           "Give a path relative to the project's root, and a line from 1.");
    }
    return {file.lexically_normal(), line};
  }

  void require_line(const Bug& bug, const SourceLine& fault, const toml::node& value) const {
    const bool in_overlay = !bug.buggy.empty() && fs::is_regular_file(bug.buggy / fault.file);
    const fs::path file = (in_overlay ? bug.buggy : bug.project) / fault.file;
    if (!fs::is_regular_file(file)) {
      fail(value.source(), "the buggy program has no file " + fault.file,
           "The paths of faults are relative to the project's root.");
    }
    if (std::cmp_greater(fault.line - 1, std::ranges::count(read_file(file), '\n'))) {
      fail(value.source(), fmt::format("the buggy {} has no line {}", fault.file, fault.line));
    }
  }

  fs::path folder_;
  fs::path file_;
};

void search(const fs::path& folder, const fs::path& name, const std::vector<std::string>& patterns,
            std::vector<Bug>& bugs) {
  std::vector<fs::path> programs;
  if (fs::is_regular_file(folder / case_file_name)) {
    const fs::path real = fs::canonical(folder);
    const std::string shown = name.empty() ? real.filename() : name;
    if (!patterns.empty() && !matches_any(patterns, shown)) return;
    const Bug& bug = bugs.emplace_back(CaseReader(folder).read(shown));
    if (bug.project == real) return;
    programs = {bug.project, bug.buggy, bug.fixed.value_or(""), bug.before.value_or("")};
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (!entry.is_directory()) continue;
    // A link may bring a case into a set. It is not searched, since it could lead in a circle.
    if (entry.is_symlink() && (!programs.empty() || !fs::exists(entry.path() / case_file_name))) {
      continue;
    }
    if (!programs.empty() && std::ranges::count(programs, fs::canonical(entry)) > 0) continue;
    search(entry, name / entry.path().filename(), patterns, bugs);
  }
}

}  // namespace

std::vector<Bug> find_bugs(const fs::path& folder, const std::vector<std::string>& patterns) {
  if (!fs::is_directory(folder)) {
    throw Error(folder.string() + " is not a folder", "Name the folder that holds the cases.");
  }
  std::vector<Bug> bugs;
  search(folder, {}, patterns, bugs);
  if (bugs.empty() && !patterns.empty()) {
    throw Error(
        fmt::format("no case in {} matches {}", folder.string(), fmt::join(patterns, " or ")),
        "A case's name is the path of its folder, and `*` stands for any text.");
  }
  if (bugs.empty()) {
    throw Error(fmt::format("there is no {} below {}", case_file_name, folder.string()),
                "`culprit eval PROJECT --seed 20 --into CASES` makes cases from any project.");
  }
  std::ranges::sort(bugs, {}, &Bug::name);
  return bugs;
}

std::string case_file_text(const Bug& bug) {
  toml::table table{{"project", bug.project.string()}, {"buggy", bug.buggy.string()}};
  if (bug.fixed) table.insert("fixed", bug.fixed->string());
  if (bug.before) table.insert("before", bug.before->string());
  if (!bug.group.empty()) table.insert("group", bug.group);
  if (bug.timeout_seconds) table.insert("timeout", *bug.timeout_seconds);
  toml::array faults;
  for (const auto& [file, line] : bug.faults) faults.push_back(fmt::format("{}:{}", file, line));
  table.insert("faults", faults);
  toml::array arguments;
  for (const std::string& argument : bug.arguments) arguments.push_back(argument);
  if (!arguments.empty()) table.insert("arguments", arguments);
  std::ostringstream text;
  text << toml::toml_formatter(table, toml::format_flags::allow_unicode_strings) << '\n';
  return text.str();
}

}  // namespace culprit::evaluation
