#include "analysis/runner/testing/process_cases.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <sstream>

namespace culprit {
namespace {

constexpr std::size_t longest_name = 120;
/// A shorter script that stops at a failure may be the steps of one test.
constexpr std::size_t fewest_independent_steps = 8;

/// Empty for a temporary file, whose name changes from run to run.
std::string stable_word(const std::string& word, const SourcePaths& paths) {
  const std::string relative = paths.relative(word);
  std::error_code ignored;
  const bool temporary = relative.find(fs::temp_directory_path(ignored) / "") != std::string::npos;
  return temporary || relative.find('\n') != std::string::npos ? "" : relative;
}

void add_word(std::string& name, const std::string& word) {
  if (!word.empty() && name.size() + word.size() < longest_name) name += " " + word;
}

std::string own_name(const LoggedProcess& process, const SourcePaths& paths) {
  std::string name = process.program();
  for (std::size_t i = 1; i < process.info.arguments.size(); ++i) {
    add_word(name, stable_word(process.info.arguments[i], paths));
  }
  const std::string input = stable_word(process.origin.file, paths);
  if (process.origin.file.starts_with('/') && !input.empty() && !input.starts_with("/dev/")) {
    add_word(name, "< " + input);
  }
  return name;
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

}  // namespace

std::vector<std::string> name_processes(const std::vector<const LoggedProcess*>& processes,
                                        const SourcePaths& paths) {
  std::vector<std::string> names;
  std::map<std::string, int> namesakes;
  std::map<std::string, std::vector<std::size_t>> by_parent;
  for (const LoggedProcess* process : processes) {
    by_parent[process->origin.text].push_back(names.size());
    ++namesakes[names.emplace_back(own_name(*process, paths))];
  }
  std::map<std::string, std::size_t> parents_with_word;
  for (const auto& [parent, children] : by_parent) {
    const std::vector<std::string> words = lines_of(parent);
    for (const std::string& word : std::set(words.begin(), words.end())) ++parents_with_word[word];
  }
  for (const auto& [parent, children] : by_parent) {
    const auto repeated = std::ranges::count_if(
        children, [&](std::size_t child) { return namesakes[names[child]] > 1; });
    if (2 * static_cast<std::size_t>(repeated) <= children.size()) continue;
    std::string telling;
    for (const std::string& word : lines_of(parent)) {
      if (parents_with_word[word] < by_parent.size()) add_word(telling, stable_word(word, paths));
    }
    for (std::size_t i = 0; i < children.size(); ++i) {
      std::string& name = names[children[i]];
      name = telling.empty() ? processes[children[i]]->program() : telling.substr(1);
      if (children.size() > 1) name += fmt::format(" #{}", i + 1);
    }
  }
  return names;
}

std::vector<bool> blame_processes(const std::vector<ProcessClues>& clues,
                                  const std::vector<std::size_t>& printed_counts) {
  const auto select = [&](bool by_output, bool by_status) {
    std::vector<bool> blamed;
    blamed.reserve(clues.size());
    for (const ProcessClues& each : clues) {
      blamed.push_back(each.crashed || (by_output && each.output_says_failure) ||
                       (by_status && each.exited_with_error));
    }
    return blamed;
  };
  const auto size = [](const std::vector<bool>& blamed) {
    return static_cast<std::size_t>(std::ranges::count(blamed, true));
  };
  // A case may expect an error status, so the script's own words come first.
  const std::array guesses = {select(true, false), select(false, true), select(true, true)};
  const std::size_t total = std::reduce(printed_counts.begin(), printed_counts.end());
  if (total > 0) {
    for (const std::size_t count : {total, printed_counts.back()}) {
      const auto guess = std::ranges::find(guesses, count, size);
      if (count > 0 && guess != guesses.end()) return *guess;
    }
    return {};
  }
  if (std::ranges::any_of(clues, &ProcessClues::output_says_failure)) return guesses[0];
  const bool stopped_at_failure = size(guesses[1]) == 1 && guesses[1].back();
  if (size(guesses[1]) == 0 || (stopped_at_failure && clues.size() < fewest_independent_steps)) {
    return {};
  }
  return guesses[1];
}

}  // namespace culprit
