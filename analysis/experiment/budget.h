// Keeps experiments within their Effort.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>

#include "analysis/program/effort.h"
#include "analysis/support/progress.h"

namespace culprit::experiment {

/// Work is reckoned in milliseconds of one core. With a count for a limit, those come from a fixed
/// model of what things cost, and never from a clock. Thread-safe.
class Budget {
 public:
  static constexpr double run_milliseconds = 0.5;
  static constexpr double steps_per_millisecond = 200'000;

  /// `describe` gives the detail for the monitor's progress.
  Budget(const Effort& effort, const Monitor& monitor, std::function<std::string()> describe);

  static double cost_of_run(std::uint64_t steps) {
    return run_milliseconds + (static_cast<double>(steps) / steps_per_millisecond);
  }

  unsigned jobs() const { return jobs_; }
  bool is_counted() const { return effort_.runs != 0; }
  double total() const;
  double left() const;
  std::uint32_t elapsed_milliseconds() const;

  void charge(double milliseconds);
  /// Ends the search so much before the end, to leave room for verifying what it found.
  void reserve(double milliseconds);

  std::stop_token for_search() const { return search_.get_token(); }
  std::stop_token for_all() const { return all_.get_token(); }

  /// Holds back the progress, since a monitor's callbacks must not overlap.
  std::unique_lock<std::mutex> silence() { return std::unique_lock(speaking_); }

 private:
  void enforce();
  void watch(const std::stop_token& done);

  Effort effort_;
  const Monitor& monitor_;
  std::function<std::string()> describe_;
  unsigned jobs_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<double> charged_ = 0;
  std::atomic<double> reserved_ = 0;
  std::stop_source search_;
  std::stop_source all_;
  std::stop_callback<std::function<void()>> on_cancel_;
  std::mutex speaking_;
  std::jthread watcher_;
};

}  // namespace culprit::experiment
