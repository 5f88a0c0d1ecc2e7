#include "analysis/runner/build/build_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/program/role.h"
#include "analysis/runner/build/shell_line.h"
#include "analysis/runner/build/state_file.h"
#include "analysis/runner/build/user_files.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

std::vector<std::string> lines_of(const fs::path& file) {
  return split(read_if_present(file), "\r\n");
}

std::string without_comments(const fs::path& file) {
  std::string text;
  for (const std::string& line : lines_of(file)) text += line.substr(0, line.find('#')) + "\n";
  return text;
}

/// The first argument of each call of a function, whose name is given in lower case.
std::vector<std::string> first_arguments(std::string_view text, std::string_view function) {
  std::vector<std::string> arguments;
  const std::string lowered = lower(text);
  for (std::size_t at = 0; (at = lowered.find(function, at)) != lowered.npos;) {
    at += function.size();
    const std::string_view rest = trim(text.substr(at));
    if (!rest.starts_with('(')) continue;
    const auto words = split(rest.substr(1, rest.find(')') - 1), " \t\n\"',");
    if (!words.empty()) arguments.push_back(words[0]);
  }
  return arguments;
}

/// Follows calls that enter a subfolder. Where a variable names it, all subfolders are read.
void read_tree(const fs::path& folder, const char* file_name, std::string_view enter,
               std::set<fs::path>& seen, std::string& all) {
  std::error_code error;
  if (!fs::exists(folder / file_name, error) || !seen.insert(fs::canonical(folder)).second) return;
  const std::string text = without_comments(folder / file_name);
  all += text;
  for (std::string name : first_arguments(text, enter)) {
    for (const char* here : {"${CMAKE_CURRENT_SOURCE_DIR}/", "${CMAKE_CURRENT_LIST_DIR}/"}) {
      name = replace_all(name, here, "");
    }
    std::vector<fs::path> subfolders = {folder / name};
    if (!fs::exists(subfolders[0], error)) {
      subfolders.assign(fs::directory_iterator(folder, error), {});
    }
    for (const fs::path& subfolder : subfolders) {
      const std::string probe = subfolder.lexically_relative(folder) / "file";
      if (classify(probe, "", {}).role == Role::vendored) continue;
      read_tree(subfolder, file_name, enter, seen, all);
    }
  }
}

bool is_inheritable(const std::string& name, const CacheEntry& entry) {
  if (is_any(entry.type, {"INTERNAL", "STATIC"}) || entry.value.ends_with("NOTFOUND") ||
      has_any(entry.value, {"culprit-c"}) || name.starts_with("FETCHCONTENT_BASE")) {
    return false;
  }
  if (!name.starts_with("CMAKE_")) return true;
  return has_any(name, {"_FLAGS", "_STANDARD", "_EXTENSIONS", "_DISABLE_", "_UNITY_BUILD"}) ||
         is_any(name, {"CMAKE_BUILD_TYPE", "CMAKE_PREFIX_PATH", "CMAKE_MODULE_PATH",
                       "CMAKE_TOOLCHAIN_FILE", "CMAKE_POSITION_INDEPENDENT_CODE",
                       "CMAKE_POLICY_VERSION_MINIMUM"});
}

}  // namespace

bool names_test_switch(std::string_view name) {
  std::vector<std::string> words = words_of(name);
  if (!words.empty() && is_any(words.back(), {"enabled", "enable", "build"})) words.pop_back();
  if (words.empty() || !(names_tests(words.back()) || words.back() == "testing")) return false;
  words.pop_back();
  if (!words.empty() && words.back() == "unit") words.pop_back();
  if (words.empty()) return true;
  if (is_any(words.back(), {"build", "enable", "with", "compile"}) || is_negative_switch(name)) {
    return true;
  }
  // One word is most likely the project's name.
  return words.size() == 1 && !is_any(words[0], {"install", "slow", "long", "fuzz", "gui", "cuda",
                                                 "network", "stress", "perf", "run"});
}

bool is_negative_switch(std::string_view name) {
  const std::vector<std::string> words = words_of(name);
  return words.size() > 1 && is_any(words[words.size() - 2], {"no", "disable", "skip", "without"});
}

std::string read_cmake_files(const fs::path& folder) {
  std::set<fs::path> seen;
  std::string text;
  read_tree(folder, "CMakeLists.txt", "add_subdirectory", seen, text);
  for (const fs::path& modules : {folder, folder / "cmake", folder / "CMake"}) {
    std::error_code none;
    for (const fs::directory_entry& entry : fs::directory_iterator(modules, none)) {
      if (entry.path().extension() == ".cmake") text += without_comments(entry.path());
    }
  }
  return text;
}

std::string read_meson_files(const fs::path& folder) {
  std::set<fs::path> seen;
  std::string text;
  read_tree(folder, "meson.build", "subdir", seen, text);
  return text;
}

std::optional<fs::path> find_makefile(const fs::path& folder) {
  for (const char* name : {"GNUmakefile", "makefile", "Makefile"}) {
    std::error_code unreadable;
    if (fs::is_regular_file(folder / name, unreadable)) return folder / name;
  }
  return std::nullopt;
}

std::string read_makefiles(const fs::path& folder) {
  const std::optional<fs::path> makefile = find_makefile(folder);
  std::string text = makefile ? without_comments(*makefile) : "";
  for (const std::string& line : split(text, "\n")) {
    const std::vector<std::string> words = split(line, " \t");
    if (words.empty() || !is_any(words[0], {"include", "-include", "sinclude"})) continue;
    for (const std::string& word : words) text += without_comments(folder / word);
  }
  return text;
}

std::string find_test_target(std::string_view makefile) {
  std::set<std::string> targets;
  std::string last_target;
  std::string runs_tests;  // Where `all` or `run` does, for want of a target of their own.
  for (const std::string& line : split(makefile, "\n")) {
    if (is_any(last_target, {"all", "run"}) && line[0] == '\t' &&
        trim(line, "\t @").starts_with("./") && has_any(lower(line), {"test"})) {
      runs_tests = last_target;
    }
    const std::size_t colon = line.find_first_of(":=");
    if (line[0] == '\t' || colon == line.npos || has_any(line.substr(colon, 3), {"="})) continue;
    for (const std::string& target : split(line.substr(0, colon), " \t")) {
      targets.insert(target);
      last_target = target;
    }
  }
  // Some keep `check` for linters, so `test` goes first unless it is a program.
  const bool test_is_program =
      targets.contains("check") && has_any(makefile, {"./test\n", "./test "});
  for (const char* target : {"run-tests", "run_tests", "runtests", "test", "check", "tests",
                             "unittest", "unittests", "unit-tests", "unit_tests"}) {
    const std::string_view name = target;
    if (name.starts_with("run") && has_any(makefile, {"./" + std::string(name)})) continue;
    if (targets.contains(target) && !(name == "test" && test_is_program)) return target;
  }
  return runs_tests;
}

CMakeCache read_cmake_cache(const fs::path& build_folder) {
  CMakeCache cache;
  for (const std::string& line : lines_of(build_folder / "CMakeCache.txt")) {
    const std::size_t equals = line.find('=');
    const std::size_t colon = line.rfind(':', equals);
    if (starts_with_any(line, {"#", "//"}) || equals == line.npos || colon == line.npos) continue;
    std::string value = line.substr(equals + 1);
    if (value.starts_with('\'') && ends_with_any(value, {" '", "\t'"})) {
      value = value.substr(1, value.size() - 2);
    }
    cache[std::string(trim(line.substr(0, colon), "\""))] = {
        line.substr(colon + 1, equals - colon - 1), value};
  }
  return cache;
}

std::vector<std::string> cmake_options_of(const fs::path& build_folder) {
  std::vector<std::string> options;
  for (const auto& [name, entry] : read_cmake_cache(build_folder)) {
    if (!is_inheritable(name, entry)) continue;
    // What points into the build folder was put there by the build, unless a package manager did.
    const bool is_package = is_any(name, {"CMAKE_TOOLCHAIN_FILE", "CMAKE_PREFIX_PATH",
                                          "CMAKE_MODULE_PATH", "VCPKG_INSTALLED_DIR"});
    if (!is_package && is_build_folder(build_folder) && within(entry.value, build_folder)) continue;
    const std::string type = entry.type == "UNINITIALIZED" ? "" : ":" + entry.type;
    options.push_back(fmt::format("-D{}{}={}", name, type, entry.value));
  }
  return options;
}

std::vector<std::string> meson_options_of(const fs::path& build_folder) {
  std::vector<std::string> options;
  std::string section;
  for (const std::string& line : lines_of(build_folder / "meson-private/cmd_line.txt")) {
    if (line.starts_with('[')) section = line;
    const std::size_t equals = line.find(" = ");
    if (section != "[options]" || equals == line.npos || line.starts_with("backend")) continue;
    options.push_back(fmt::format("-D{}={}", line.substr(0, equals), line.substr(equals + 3)));
  }
  return options;
}

std::vector<std::string> configure_options_of(const fs::path& build_folder) {
  constexpr std::string_view key = "ac_cs_config=";
  for (const std::string& line : lines_of(build_folder / "config.status")) {
    if (!line.starts_with(key)) continue;
    const std::vector<std::string> value = unquote_words(line.substr(key.size()));
    std::vector<std::string> options = unquote_words(value.empty() ? "" : value[0]);
    std::erase_if(options, [](const std::string& option) {
      return starts_with_any(option, {"CC=", "CXX=", "--srcdir", "--cache-file"});
    });
    return options;
  }
  return {};
}

}  // namespace culprit
