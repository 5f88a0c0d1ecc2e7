#include "analysis/runner/testing/users_failures.h"

#include <algorithm>

#include "analysis/runner/testing/pattern.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

/// Deep enough for out/build/debug.
constexpr int deepest_build_folder = 3;

fs::file_time_type changed_at(const fs::path& file) {
  std::error_code ignored;
  return fs::last_write_time(file, ignored);
}

void find_logs(const fs::path& folder, int depth, std::vector<fs::path>& logs) {
  std::error_code error;
  // CTest leaves its list of failures in place when a later run has none.
  const fs::path failures = folder / "Testing/Temporary/LastTestsFailed.log";
  if (fs::exists(failures, error) && changed_at(failures) + std::chrono::milliseconds(100) >=
                                         changed_at(folder / "Testing/Temporary/LastTest.log")) {
    logs.push_back(failures);
  }
  if (const fs::path log = folder / "meson-logs/testlog.json"; fs::exists(log, error))
    logs.push_back(log);
  if (depth == deepest_build_folder) return;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    std::error_code ignored;
    if (entry->is_directory(ignored) && !entry->path().filename().native().starts_with('.')) {
      find_logs(entry->path(), depth + 1, logs);
    }
  }
}

void add_failures(const fs::path& log, std::set<std::string>& names) {
  static const Pattern meson_name(R"re(^\{"name": "(?:[^"]* / )?([^"]*)")re");
  for (const std::string& line : split(read_file(log), "\n")) {
    if (log.extension() == ".log") {
      names.insert(line.substr(line.find(':') + 1));
    } else if (has_any(line, {R"("result": "FAIL")", R"("result": "ERROR")"})) {
      for (const std::string_view name : meson_name.all_in(line)) names.emplace(name);
    }
  }
}

}  // namespace

std::set<std::string> failures_of_users_runner(const Project& project, const Build& build) {
  std::vector<fs::path> logs;
  find_logs(project.root, 0, logs);
  std::set<std::string> names;
  for (const fs::path& log : logs) {
    const auto logged_at = changed_at(log);
    const bool is_stale = std::ranges::any_of(build.files, [&](const auto& file) {
      return !file.first.starts_with("Testing/") &&
             changed_at(project.root / file.first) > logged_at;
    });
    try {
      if (!is_stale) add_failures(log, names);
    } catch (const Error&) {
      continue;  // The log may be another user's.
    }
  }
  return names;
}

}  // namespace culprit
