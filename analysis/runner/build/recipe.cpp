#include "analysis/runner/build/recipe.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <set>

#include "analysis/runner/build/shell_line.h"
#include "analysis/runner/build/state_file.h"
#include "analysis/runner/build/toolchain.h"
#include "analysis/support/hash.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

bool only_prints(const std::string& program) {
  return is_any(program, {"echo", "printf", ":", "true"});
}

bool builds(const std::string& program) {
  const std::string name = fs::path(program).filename();
  return names_compiler(name) ||
         is_any(name, {"make", "gmake", "cmake", "ninja", "ar", "ranlib", "mkdir"});
}

bool is_glue(const std::string& program) {
  return only_prints(program) || is_any(program, {"cd", "for", "set", "exit", "test", "[", "rm"});
}

std::string fingerprint(std::string_view setting) { return std::to_string(content_hash(setting)); }

}  // namespace

void start_holding(const fs::path& folder) {
  fs::remove_all(folder);
  std::string inherited;
  for (char** entry = environ; *entry != nullptr; ++entry) inherited += fingerprint(*entry) + "\n";
  write_file(folder / "inherited.list", inherited);
}

bool run_or_hold(const fs::path& folder, const std::string& target, const std::string& line) {
  const std::vector<std::string> programs = programs_in(line);
  if (std::ranges::all_of(programs, only_prints) && !has_any(line, {">"})) return false;

  // Once a line is held, the rest of its recipe may depend on it.
  const std::string directory = fs::current_path();
  const fs::path holding = folder / fmt::format("{:x}.holding", content_hash(directory + target));
  const auto is_safe = [](const std::string& program) {
    return builds(program) || is_glue(program);
  };
  if (target != automake_test_target && !fs::exists(holding) &&
      std::ranges::all_of(programs, is_safe) && std::ranges::any_of(programs, builds)) {
    return true;
  }
  HeldLine held = {target, directory, line, {}};
  // What make itself was started with is not written down: it may hold secrets.
  const auto inherited = split(read_if_present(folder / "inherited.list"), "\n");
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (std::ranges::count(inherited, fingerprint(*entry)) == 0) {
      held.environment.emplace_back(*entry);
    }
  }
  write_file(holding, "");
  const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
  save_state(folder / fmt::format("{:020}-{}", now, getpid()), held);
  return false;
}

std::vector<HeldLine> held_lines(const fs::path& folder) {
  std::error_code none;
  const std::set<fs::path> files(fs::directory_iterator(folder, none), {});
  std::vector<HeldLine> lines;
  for (const fs::path& file : files) {
    if (file.has_extension()) continue;
    if (std::optional<HeldLine> line = load_state<HeldLine>(file)) {
      lines.push_back(std::move(*line));
    }
  }
  return lines;
}

}  // namespace culprit
