#include "analysis/runner/testing/process_log.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>

#include "analysis/runner/testing/check_list.h"

namespace culprit {
namespace {

void append(Trace& whole, Trace&& part) {
  if (whole.visits.empty()) {
    whole = std::move(part);
  } else if (!part.visits.empty()) {
    whole = concatenate(std::array<const Trace*, 2>{&whole, &part});
  }
}

void append_log(Trace& whole, const fs::path& log, Catalog& catalog) {
  LogReader reader(log, catalog);
  while (auto segment = reader.next()) append(whole, std::move(segment->trace));
}

void add_missing(std::vector<std::string>& to, const std::vector<std::string>& from) {
  for (const std::string& each : from) {
    if (std::ranges::count(to, each) == 0) to.push_back(each);
  }
}

/// The processes read so far that no ancestor has absorbed, by their ancestor's pid.
using Unclaimed = std::multimap<std::uint32_t, LoggedProcess>;

/// Follows the marks of one log.
class Splitter {
 public:
  Splitter(LoggedProcess& process, Unclaimed& unclaimed, const ReadOptions& options,
           Catalog& catalog)
      : process_(process), unclaimed_(unclaimed), options_(options), catalog_(catalog) {}

  void read() {
    LogReader reader(process_.log, catalog_);
    process_.info = reader.process();
    process_.has_children = unclaimed_.contains(process_.info.pid);
    while (auto segment = reader.next()) {
      if (options_.stop.stop_requested()) throw Cancelled();
      if (segment->opening) follow(*segment->opening);
      append(*target_, std::move(segment->trace));
    }
    process_.info = reader.process();
    if (is_divided()) {
      finish_cases();
    } else if (checks_are_enough()) {
      finish_checks();
    } else {
      restore_checks();
      process_.whole.set_trace(suites_.front().set_up, options_.may_fail);
      process_.whole.failure = suites_.front().failure;
    }
    add_missing(process_.info.binaries, absorbed_binaries_);
  }

 private:
  /// The first stands for the whole process.
  struct Suite {
    Mark opening;
    std::size_t first_case = 0;
    Trace set_up;
    Trace tear_down;
    std::optional<Mark> failure;
  };

  bool is_divided() const { return open_ || !process_.cases.empty() || suites_.size() > 1; }

  void follow(const Mark& mark) {
    switch (mark.kind) {
      case culprit_mark_process:
        process_.origin = mark;
        break;
      case culprit_mark_framework:
        process_.has_listener = true;
        break;
      case culprit_mark_test_begin:
      case culprit_mark_left_out:
        begin_case(mark);
        break;
      case culprit_mark_test_end:
        end_case(mark);
        break;
      case culprit_mark_failure:
        if (auto& failure = open_ ? open_->failure : suites_.back().failure; !failure)
          failure = mark;
        if (!is_divided() && !check_.failure) check_.failure = mark;
        break;
      case culprit_mark_doubt:
        (open_ ? open_->doubt : check_.doubt) = mark;
        break;
      case culprit_mark_skip:
        if (open_) open_->counted_as_skipped = true;
        visits_at_skip_ = work_of(body_);
        break;
      case culprit_mark_suite_begin:
        absorb_until(mark.moment.nanoseconds);
        suites_.push_back({.opening = mark, .first_case = process_.cases.size()});
        target_ = &suites_.back().set_up;
        break;
      case culprit_mark_suite_end:
        absorb_until(mark.moment.nanoseconds);
        if (suites_.size() > 1) end_suite(mark.moment.output_size);
        break;
      case culprit_mark_check:
      case culprit_mark_assertion:
        if (!is_divided()) end_check(mark);
        break;
      default:
        break;
    }
  }

  void begin_case(const Mark& mark) {
    restore_checks();
    absorb_until(mark.moment.nanoseconds);
    close_case(mark.moment.output_size);
    open_ = Case{.kind = process_.has_listener ? Case::Kind::listener : Case::Kind::function,
                 .result = {.test = {.name = mark.name}},
                 .key = mark.name,
                 .left_out = mark.kind == culprit_mark_left_out,
                 .opening = mark,
                 .output_begin = mark.moment.output_size};
    if (!open_->left_out) {
      target_ = &body_;
    } else if (process_.has_listener) {
      close_case(mark.moment.output_size);
    } else {
      target_ = &after_;
    }
  }

  /// Between two test functions lie the tear-down of one and the set-up of the next, and the
  /// harness may only now count the failure. So the case stays open, and both get that stretch.
  void end_case(const Mark& mark) {
    if (!open_) return;
    absorb_until(mark.moment.nanoseconds);
    open_->outcome = static_cast<CulpritOutcome>(
        std::clamp<std::int64_t>(mark.number, 0, culprit_outcome_returned_other));
    if (!process_.has_listener) {
      // A test that went on was counting something else.
      if (work_of(body_) != visits_at_skip_) open_->counted_as_skipped = false;
      target_ = &after_;
      return;
    }
    const bool ran = !body_.visits.empty() || open_->outcome != culprit_outcome_skipped;
    close_case(mark.moment.output_size);
    // Listeners report disabled tests ahead of the set-up.
    target_ = ran || suites_.size() > 1 ? &suites_.back().tear_down : &suites_.back().set_up;
  }

  std::vector<const Trace*> set_ups() const {
    std::vector<const Trace*> parts;
    parts.reserve(suites_.size());
    for (const Suite& suite : suites_) parts.push_back(&suite.set_up);
    return parts;
  }

  bool may_fail(const Case& each) const {
    return process_.has_listener ? each.outcome != culprit_outcome_passed : options_.may_fail;
  }

  void close_case(std::uint64_t output_size) {
    if (!open_) return;
    open_->output_end = output_size;
    if (!open_->left_out) {
      std::vector<const Trace*> parts = set_ups();
      parts.insert(parts.end(), {&before_, &body_, &after_});
      open_->set_trace(concatenate(parts), may_fail(*open_));
    }
    process_.cases.push_back(*std::exchange(open_, std::nullopt));
    before_ = std::exchange(after_, {});
    body_ = {};
  }

  /// Code outside the tests failed, or ended the process.
  void add_suite_case(std::uint64_t output_size, std::optional<CulpritOutcome> outcome) {
    const Suite& suite = suites_.back();
    const std::string name = suites_.size() > 1 ? suite.opening.name : process_.program();
    const bool in_set_up = target_ == &suite.set_up;
    std::vector<const Trace*> parts = set_ups();
    parts.push_back(&suite.tear_down);
    Case added = {.kind = Case::Kind::listener,
                  .result = {.test = {.name = name + " (outside its tests)"}},
                  .dependants = {name + ".*", name + "/*"},
                  .opening = {.pid = process_.info.pid},
                  .output_begin = suite.opening.moment.output_size,
                  .output_end = output_size,
                  .outcome = outcome,
                  .failure = suite.failure};
    added.set_trace(concatenate(parts), true);
    if (!in_set_up && !process_.cases.empty())
      added.output_begin = process_.cases.back().output_end;
    process_.cases.push_back(std::move(added));
  }

  void end_suite(std::uint64_t output_size) {
    close_case(output_size);
    const Suite& suite = suites_.back();
    for (std::size_t i = suite.first_case; i < process_.cases.size(); ++i) {
      Case& each = process_.cases[i];
      if (suite.tear_down.visits.empty() || !each.result.trace) continue;
      Trace trace = unpack(*each.result.trace, catalog_.size());
      const auto last = trace.last;
      append(trace, Trace(suite.tear_down));
      trace.last = last;
      each.set_trace(trace, may_fail(each));
    }
    if (suite.failure) add_suite_case(output_size, culprit_outcome_failed);
    suites_.pop_back();
    target_ = &suites_.back().tear_down;
  }

  void finish_cases() {
    absorb_until(UINT64_MAX);
    const bool in_case = open_.has_value();
    const bool after_crash =
        !process_.cases.empty() && process_.cases.back().outcome == culprit_outcome_crashed;
    close_case(UINT64_MAX);
    if (suites_.size() > 1 && !in_case && !after_crash) {
      add_suite_case(UINT64_MAX, std::nullopt);
    } else if (suites_.size() == 1 && suites_.front().failure) {
      add_suite_case(UINT64_MAX, culprit_outcome_failed);
    }
    note_outside(suites_.front().set_up);
    note_outside(suites_.front().tear_down);
  }

  void note_outside(const Trace& trace) {
    for (const Visit& visit : trace.visits) {
      process_.outside.insert(catalog_[visit.observation].function);
    }
  }

  void end_check(const Mark& mark) {
    check_.end = mark;
    check_.trace = std::exchange(*target_, {});
    checks_.push_back(std::exchange(check_, {}));
  }

  bool checks_are_enough() const {
    std::size_t checks = 0;
    std::set<std::pair<std::string, std::int64_t>> assertions;
    for (const Check& check : checks_) {
      if (check.end->kind == culprit_mark_check) {
        ++checks;
      } else {
        assertions.emplace(check.end->file, check.end->number);
      }
    }
    return !checks_.empty() &&
           (checks >= options_.fewest_checks || assertions.size() >= options_.fewest_assertions);
  }

  /// What looked like a list of checks was the start of something else.
  void restore_checks() {
    if (checks_.empty()) return;
    std::vector<const Trace*> parts;
    parts.reserve(checks_.size() + 1);
    for (const Check& check : checks_) parts.push_back(&check.trace);
    parts.push_back(target_);
    *target_ = concatenate(parts);
    checks_.clear();
  }

  void finish_checks() {
    check_.trace = std::move(*target_);
    checks_.push_back(std::move(check_));
    for (Check& check : checks_) {
      target_ = &check.trace;
      absorb_until(check.end ? check.end->moment.nanoseconds : UINT64_MAX);
    }
    note_outside(checks_.back().trace);
    process_.cases = cases_of_checks(checks_, process_.info, catalog_, options_.may_fail);
  }

  void claim_descendants(std::uint32_t pid) {
    while (auto child = unclaimed_.extract(pid)) {
      const std::uint32_t child_pid = child.mapped().info.pid;
      descendants_.emplace(child.mapped().info.start.nanoseconds, std::move(child.mapped()));
      claim_descendants(child_pid);
    }
  }

  /// A process that a test starts is part of that test.
  void absorb_until(std::uint64_t nanoseconds) {
    claim_descendants(process_.info.pid);
    while (!descendants_.empty() && descendants_.begin()->first < nanoseconds) {
      const auto entry = descendants_.extract(descendants_.begin());
      const LoggedProcess& child = entry.mapped();
      auto trace = whole_trace({&child, 1}, catalog_);
      if (!trace) continue;
      append(*target_, std::move(*trace));
      process_.absorbed.push_back(child.log);
      process_.absorbed.insert(process_.absorbed.end(), child.absorbed.begin(),
                               child.absorbed.end());
      add_missing(absorbed_binaries_, child.info.binaries);
    }
  }

  LoggedProcess& process_;
  Unclaimed& unclaimed_;
  const ReadOptions& options_;
  Catalog& catalog_;

  std::deque<Suite> suites_{1};
  Trace* target_ = &suites_.front().set_up;
  std::optional<Case> open_;
  Trace before_;
  Trace body_;
  Trace after_;
  std::uint64_t visits_at_skip_ = 0;
  std::vector<Check> checks_;
  Check check_;
  std::multimap<std::uint64_t, LoggedProcess> descendants_;
  std::vector<std::string> absorbed_binaries_;
};

}  // namespace

std::string LoggedProcess::program() const {
  return info.arguments.empty() ? "a test program"
                                : fs::path(info.arguments[0]).filename().string();
}

std::vector<LoggedProcess> read_logs(const std::vector<fs::path>& logs, const ReadOptions& options,
                                     Catalog& catalog, std::vector<std::string>& notes) {
  const auto skip = [&](const LoggedProcess& process, const std::string& why) {
    notes.push_back(fmt::format("Skipped the trace {} of {}: {}.", process.log.filename().string(),
                                process.program(), why));
  };
  std::vector<LoggedProcess> processes;
  for (const fs::path& log : logs) {
    LoggedProcess process = {.log = log};
    try {
      process.info = LogReader(log, catalog).process();
      processes.push_back(std::move(process));
    } catch (const Error& error) {
      skip(process, error.what());
    }
  }

  // Descendants start later than their ancestors, which need their traces.
  const auto start = [](const LoggedProcess& process) { return process.info.start.nanoseconds; };
  std::ranges::sort(processes, std::greater(), start);
  Unclaimed unclaimed;
  for (LoggedProcess& process : processes) {
    try {
      if (process.info.incomplete) throw Error("there was no room for all of it");
      Splitter(process, unclaimed, options, catalog).read();
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      skip(process, error.what());
      process = {
          .log = process.log, .info = process.info, .origin = process.origin, .damaged = true};
    }
    const auto ancestor = static_cast<std::uint32_t>(process.origin.number);
    unclaimed.emplace(ancestor, std::move(process));
  }
  processes.clear();
  for (auto& [ancestor, process] : unclaimed) processes.push_back(std::move(process));
  std::ranges::sort(processes, std::less(), start);
  return processes;
}

std::optional<Trace> whole_trace(std::span<const LoggedProcess> processes, Catalog& catalog) {
  if (processes.empty() || std::ranges::any_of(processes, &LoggedProcess::damaged)) return {};
  Trace whole;
  for (const LoggedProcess& process : processes) {
    if (const auto& trace = process.whole.result.trace) {
      append(whole, unpack(*trace, catalog.size()));
      continue;
    }
    for (const fs::path& log : process.absorbed) append_log(whole, log, catalog);
    append_log(whole, process.log, catalog);
  }
  return whole;
}

}  // namespace culprit
