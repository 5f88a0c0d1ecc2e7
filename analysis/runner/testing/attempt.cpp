#include "analysis/runner/testing/attempt.h"

#include <algorithm>
#include <sstream>

#include "analysis/runner/test_limits.h"
#include "analysis/runner/testing/names.h"
#include "analysis/support/error.h"

namespace culprit {
namespace {

constexpr std::size_t searched_output = std::size_t{16} << 20;

}  // namespace

std::string board_bytes(const HarnessRules& rules, const Selection& plan) {
  std::vector<std::string> lines;
  const auto add = [&](CulpritPlanLine kind, const std::string& text) {
    if (text.find('\n') == std::string::npos) lines.push_back(static_cast<char>(kind) + text);
  };
  for (const std::string& name : plan.never) add(culprit_plan_never, name);
  for (const std::string& name : plan.spare) add(culprit_plan_spare, name);
  for (const std::string& name : plan.only) add(culprit_plan_only, name);
  for (const std::string& name : plan.last) add(culprit_plan_last, name);
  for (const std::string& pattern : plan.filter) add(culprit_plan_filter, to_fnmatch(pattern));
  for (const std::string& pattern : plan.exclude) add(culprit_plan_exclude, to_fnmatch(pattern));
  for (const auto& [kind, patterns] : {std::pair(culprit_plan_test, rules.test_functions),
                                       std::pair(culprit_plan_failure, rules.failure_functions)}) {
    std::istringstream words(patterns);
    for (std::string word; words >> word;) add(kind, to_fnmatch(word));
  }
  std::ranges::sort(lines);
  std::string text = "\n";
  for (const std::string& line : lines) text.append(line).push_back('\n');

  const bool guess = rules.split == Split::automatic;
  const CulpritBoard board = {.by_function = guess || rules.split == Split::function,
                              .by_check = guess || rules.split == Split::check,
                              .plan_size = static_cast<std::uint32_t>(text.size())};
  return std::string(reinterpret_cast<const char*>(&board), sizeof board) + text + '\0';
}

Attempt::Attempt(const TestCommand& command, const AttemptOptions& options)
    : stations_(options.stations), station_(stations_.take()) {
  station_->prepare(board_bytes(command.harness, options.plan));
  Command traced = command.command;
  traced.environment["CULPRIT_TRACES"] = station_->logs;
  traced.environment["CULPRIT_OUTPUT"] = station_->output;
  traced.environment["CULPRIT_BOARD"] = station_->board;
  traced.environment["CULPRIT_ANCESTOR"] = CULPRIT_NO_ANCESTOR;
  if (command.expected_output) {
    traced.environment["CULPRIT_EXPECTED"] = traced.directory / *command.expected_output;
  }
  // What a script prints must be in the file before it starts its next case.
  traced.environment.emplace("PYTHONUNBUFFERED", "1");

  Watchdog watchdog(station_->board, station_->logs, station_->output, options.limit,
                    options.usual_work);
  const auto tick = [&] {
    options.on_progress(watchdog.board());
    return watchdog.allows_more() ? Watchdog::interval : std::chrono::milliseconds{};
  };
  try {
    result_ =
        station_->launcher.run(traced, {.timeout = Watchdog::interval,
                                        .stop = options.stop,
                                        .more_time = tick,
                                        .output_file = station_->output,
                                        .separate_errors = command.expected_output.has_value(),
                                        .foreground = options.foreground,
                                        .stack_bytes = test_stack_bytes,
                                        .keep_survivors = !command.fixtures_setup.empty(),
                                        .output_limit = searched_output});
    output_.emplace(station_->output);
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    if (options.foreground) throw;
    result_ = {.code = not_found_status, .output = error.what()};
  }
  station_->require_space();
  options.on_progress(watchdog.board());
  hangs_ = watchdog.hangs();
}

Attempt::~Attempt() {
  // What a fixture left running may go on writing logs.
  if (!result_.survivors) stations_.give_back(std::move(station_));
}

}  // namespace culprit
