#include "analysis/runner/testing/process_cases.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "analysis/support/words.h"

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
    const std::vector<std::string> words = split(parent, "\n");
    for (const std::string& word : std::set(words.begin(), words.end())) ++parents_with_word[word];
  }
  for (const auto& [parent, children] : by_parent) {
    const auto repeated = std::ranges::count_if(
        children, [&](std::size_t child) { return namesakes[names[child]] > 1; });
    if (2 * static_cast<std::size_t>(repeated) <= children.size()) continue;
    std::string telling;
    for (const std::string& word : split(parent, "\n")) {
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

struct ProcessClues {
  bool crashed = false;
  bool exited_with_error = false;
  bool output_says_failure = false;
};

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

struct CTestEntry {
  std::string name;
  std::size_t begin = 0;
  std::size_t end = 0;
  Verdict verdict = Verdict::passed;
};

/// Empty unless each start is followed by its own result.
std::vector<CTestEntry> ctest_entries(std::string_view output) {
  static const Pattern line(R"(^ +Start +\d+: .*|^ *\d+/\d+ Test +#\d+: .*)");
  const std::vector<std::string_view> lines = line.all_in(output);
  std::vector<CTestEntry> entries;
  for (std::size_t i = 0; i + 1 < lines.size(); i += 2) {
    const std::string_view name = lines[i].substr(lines[i].find(": ") + 2);
    const std::string_view result = lines[i + 1].substr(lines[i + 1].find(": ") + 2);
    const bool starts = trim(lines[i]).starts_with("Start");
    if (!starts || trim(lines[i + 1]).starts_with("Start") || !result.starts_with(name)) return {};
    const std::string_view word = result.substr(name.size());
    entries.push_back({std::string(name), static_cast<std::size_t>(lines[i].data() - output.data()),
                       static_cast<std::size_t>(lines[i + 1].data() - output.data()),
                       has_any(word, {"***Skipped", "***Not Run"})     ? Verdict::skipped
                       : has_any(word, {"***Exception", "aborted***"}) ? Verdict::crashed
                       : has_any(word, {"***Timeout"})                 ? Verdict::timeout
                       : has_any(word, {"***"})                        ? Verdict::failed
                                                                       : Verdict::passed});
  }
  return entries;
}

}  // namespace

std::vector<Case> cases_of_processes(const Scene& scene,
                                     const std::vector<const LoggedProcess*>& processes,
                                     bool beside_suites) {
  const std::vector<std::string> names = name_processes(processes, scene.paths);
  std::vector<Case> cases;
  cases.reserve(processes.size());
  for (const LoggedProcess* process : processes) {
    cases.push_back(scene.join({process, 1}, names[cases.size()]));
  }
  if (!scene.failed() || processes.empty()) return cases;

  // A program that always ends through _exit or exec looks as if it had crashed.
  const bool ends_are_seen = std::ranges::any_of(scene.processes, [](const LoggedProcess& process) {
    return process.info.exit_status.has_value();
  });
  std::vector<ProcessClues> clues;
  for (const LoggedProcess* process : processes) {
    const std::optional<int> status = process->info.exit_status;
    // The status and the output of a driver are those of the cases that it starts.
    clues.push_back(
        {.crashed = ends_are_seen ? !status : scene.hang_of(process->info.pid, false) != nullptr,
         .exited_with_error = !process->has_children && status > 0,
         .output_says_failure =
             !process->has_children && scene.output_says_failure(cases[clues.size()])});
  }
  std::vector<bool> blamed;
  if (scene.failure_pattern || beside_suites) {
    for (const ProcessClues& each : clues) {
      blamed.push_back(each.crashed || each.output_says_failure ||
                       (each.exited_with_error && !scene.failure_pattern));
    }
  } else {
    blamed = blame_processes(clues, summed_up_failures(scene.attempt.result().output));
  }
  for (std::size_t i = 0; i < blamed.size(); ++i) {
    if (blamed[i]) scene.fail(cases[i], *processes[i]);
  }
  return cases;
}

std::vector<Case> cases_of_ctest(const Scene& scene,
                                 const std::vector<const LoggedProcess*>& processes) {
  const std::string_view output = scene.attempt.output();
  if (processes.empty() || !has_any(output_between(output, 0, UINT64_MAX), {"Total Test time"}))
    return {};
  std::vector<Case> cases;
  auto next = processes.begin();
  for (const CTestEntry& entry : ctest_entries(output)) {
    const auto started = [](const LoggedProcess* process) {
      return process->info.start.output_size;
    };
    const auto first = std::ranges::upper_bound(next, processes.end(), entry.begin, {}, started);
    next = std::ranges::upper_bound(first, processes.end(), entry.end, {}, started);
    if (first == next) continue;
    const LoggedProcess& last = **std::prev(next);
    Case& added = cases.emplace_back(scene.join({*first, &last + 1}, entry.name));
    if (is_failure(entry.verdict)) scene.fail(added, last);
    added.result.test.verdict = entry.verdict;
  }
  return cases;
}

}  // namespace culprit
