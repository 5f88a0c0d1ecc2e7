#include "analysis/instrument/wrapper/invocation.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "analysis/program/role.h"
#include "analysis/runner/build/shell_line.h"
#include "analysis/support/files.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

using Words = std::vector<std::string>;

void expand_response_files(const Words& arguments, Words& expanded, int depth = 0) {
  constexpr int deepest = 20;
  for (const std::string& argument : arguments) {
    std::error_code no_file;
    if (argument.starts_with('@') && depth < deepest && fs::exists(argument.substr(1), no_file)) {
      expand_response_files(unquote_words(read_file(argument.substr(1))), expanded, depth + 1);
    } else {
      expanded.push_back(argument);
    }
  }
}

bool takes_value(std::string_view flag) {
  return is_any(flag, {"-o",        "-x",         "-D",           "-U",           "-I",
                       "-L",        "-l",         "-B",           "-T",           "-u",
                       "-e",        "-z",         "-MF",          "-MT",          "-MQ",
                       "-MJ",       "-include",   "-include-pch", "-imacros",     "-isystem",
                       "-iquote",   "-idirafter", "-iprefix",     "-iwithprefix", "-isysroot",
                       "--sysroot", "-target",    "-arch",        "-mllvm",       "-rpath",
                       "--param",   "-Xclang",    "-Xlinker",     "-Xassembler",  "-Xpreprocessor",
                       "-aux-info", "-dumpbase",  "-dumpdir"});
}

/// Flags that would hide statements or lines from the plugin, or that only get in its way.
bool is_unwanted(std::string_view flag) {
  if (flag.starts_with("-g")) return !flag.starts_with("-gcc-");
  return is_any(flag, {"-s", "-static", "-static-pie", "-p", "-pg", "--coverage", "-coverage",
                       "-ftest-coverage", "-fwhole-program", "-fwhole-program-vtables",
                       "-fvirtual-function-elimination", "-fomit-frame-pointer", "-fanalyzer",
                       "-fdiscard-value-names"}) ||
         starts_with_any(flag, {"-O",
                                "-flto",
                                "-fprofile-",
                                "-fauto-profile",
                                "-fcs-profile",
                                "-fcoverage-",
                                "-save-temps",
                                "--save-temps",
                                "-fplugin",
                                "-fdebug-prefix-map",
                                "-fdebug-compilation-dir",
                                "-ffile-compilation-dir",
                                "-fsanitize=cfi",
                                "-specs=",
                                "--specs=",
                                "-mtune=",
                                "-mindirect-branch",
                                "-mpreferred-stack-boundary",
                                "-maccumulate-outgoing-args",
                                "-mrecord-mcount"});
}

bool is_strict(std::string_view flag) {
  return flag.starts_with("-Werror") || flag == "-pedantic-errors";
}

/// Empty if nothing is left. Clang, unlike GCC, leaves a sanitizer's symbols to the program.
std::string translate_linker_flags(std::string_view list, bool sanitized) {
  std::string kept = fmt::format(",{},", list);
  for (const char* flag :
       {",-s,", ",-S,", ",--strip-all,", ",--strip-debug,", ",--fatal-warnings,"}) {
    kept = replace_all(kept, flag, ",");
  }
  if (sanitized) kept = replace_all(replace_all(kept, ",--no-undefined,", ","), ",-z,defs,", ",");
  return std::string(trim(kept, ","));
}

std::optional<std::string> translate(const std::string& flag, bool sanitized) {
  if (is_unwanted(flag)) return std::nullopt;
  if (flag.starts_with("-ffile-prefix-map=")) return replace_all(flag, "-ffile-", "-fmacro-");
  // GCC's sanitizer libraries clash with Clang's.
  if (sanitized && is_any(flag, {"-lasan", "-lubsan", "-ltsan", "-llsan"})) return std::nullopt;
  if (flag == "-fplan9-extensions") return "-fms-extensions";
  if (!flag.starts_with("-Wl,")) return flag;
  const std::string kept = translate_linker_flags(flag.substr(4), sanitized);
  return kept.empty() ? std::nullopt : std::optional("-Wl," + kept);
}

bool is_feature_check(const Invocation& invocation, std::string_view directory) {
  const auto is_scratch = [](std::string_view path) {
    return has_any(path, {"/CMakeScratch/", "/CMakeTmp", "/meson-private"}) ||
           fs::path(path).stem().native().starts_with("conftest");
  };
  return has_any(directory, {"/CMakeFiles/"}) || is_scratch(directory) ||
         std::ranges::any_of(invocation.sources, is_scratch) ||
         std::ranges::any_of(invocation.other_inputs, is_scratch);
}

void add_default_outputs(Invocation& invocation) {
  if (!invocation.outputs.empty() || !invocation.has_inputs()) return;
  if (invocation.goal == Invocation::Goal::link) invocation.outputs = {"a.out"};
  if (invocation.goal != Invocation::Goal::object) return;
  for (const std::string& source : invocation.sources) {
    invocation.outputs.push_back(fs::path(source).filename().replace_extension(".o"));
  }
}

/// The quoted parts of a message.
Words quoted_in(std::string_view line) {
  const Words parts = split(line, "'");
  Words quoted;
  for (std::size_t i = 1; i < parts.size(); i += 2) quoted.push_back(parts[i]);
  return quoted;
}

/// Removes one value from a flag such as -fsanitize=address,bounds-strict.
bool drop_value(Words& arguments, const std::string& option, const std::string& value) {
  for (auto argument = arguments.begin(); argument != arguments.end(); ++argument) {
    if (!argument->starts_with(option)) continue;
    Words values = split(argument->substr(option.size()), ",");
    if (std::erase(values, value) == 0) continue;
    *argument = fmt::format("{}{}", option, fmt::join(values, ","));
    if (values.empty()) arguments.erase(argument);
    return true;
  }
  return false;
}

}  // namespace

Invocation parse_invocation(const Words& arguments, std::string_view directory) {
  Words words;
  expand_response_files(arguments, words);
  const bool sanitized =
      std::ranges::any_of(words, [](const auto& word) { return word.starts_with("-fsanitize="); });

  Invocation invocation;
  const auto reach = [&](Invocation::Goal goal) {
    invocation.goal = std::max(invocation.goal, goal);
  };
  std::string language = "none";
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (takes_value(word) && i + 1 < words.size()) {
      const std::string& value = words[++i];
      if (word == "-o") invocation.outputs = {value};
      if (word == "-x") language = value;
      if (is_any(word, {"--param", "-aux-info", "-dumpbase"})) continue;
      if (word == "-Xlinker" && translate_linker_flags(value, sanitized).empty()) continue;
      invocation.arguments.insert(invocation.arguments.end(), {word, value});
    } else if (word == "-" || !word.starts_with('-')) {
      const bool is_source = language == "none"
                                 ? is_c_or_cpp(word) || ends_with_any(word, {".i", ".ii", ".cppm"})
                                 : language.starts_with('c');
      (is_source ? invocation.sources : invocation.other_inputs).push_back(word);
      if (language.ends_with("-header")) {
        reach(Invocation::Goal::object);
      }
      invocation.arguments.push_back(word);
    } else if (const std::optional<std::string> flag = translate(word, sanitized)) {
      if (is_any(word, {"-c", "-S", "-r"})) reach(Invocation::Goal::object);
      if (is_any(word, {"-E", "-M", "-MM", "-fsyntax-only", "-###"})) reach(Invocation::Goal::text);
      if (word.starts_with("-o") && !word.starts_with("-obj")) {
        invocation.outputs = {word.substr(2)};
      }
      if (word.starts_with("-x")) language = word.substr(2);
      invocation.chooses_linker |= starts_with_any(word, {"-fuse-ld=", "--ld-path="});
      invocation.arguments.push_back(*flag);
    }
  }

  // `cc a.h -o a.h.gch` has no -c, and yet links nothing.
  const auto is_header = [](const std::string& path) {
    return fs::path(path).extension().native().starts_with(".h");
  };
  if (!invocation.sources.empty() && invocation.other_inputs.empty() &&
      std::ranges::all_of(invocation.sources, is_header)) {
    reach(Invocation::Goal::object);
  }
  add_default_outputs(invocation);
  invocation.is_feature_check = is_feature_check(invocation, directory);
  if (!invocation.is_feature_check)
    invocation.was_strict = std::erase_if(invocation.arguments, is_strict) > 0;
  return invocation;
}

bool drop_rejected_flags(Invocation& invocation, std::string_view errors) {
  bool dropped = false;
  for (const std::string& line : split(errors, "\n")) {
    const Words quoted = quoted_in(line);
    if (quoted.empty() || !has_any(line, {"error: "})) continue;
    // A check for a machine flag must get a true answer, or code is built for the wrong machine.
    const auto is_tuning = [&](std::string_view flag) {
      if (invocation.is_feature_check) return starts_with_any(flag, {"-f", "-static-lib"});
      return flag.starts_with('-') && !starts_with_any(flag, {"-std", "-x"});
    };
    if (has_any(line, {"unknown argument", "unsupported option"}) && is_tuning(quoted[0])) {
      dropped |= std::erase(invocation.arguments, quoted[0]) > 0;
    } else if (quoted.size() == 2 && is_tuning(quoted[1])) {
      dropped |=
          has_any(line, {"unsupported argument"})
              ? drop_value(invocation.arguments, quoted[1], quoted[0])
              : has_any(line, {"invalid value"}) && std::erase(invocation.arguments, quoted[1]) > 0;
    }
  }
  return dropped;
}

}  // namespace culprit
