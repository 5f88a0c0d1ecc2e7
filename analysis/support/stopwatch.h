// Measures how long something takes.
#pragma once

#include <ctime>

namespace culprit {

class Stopwatch {
 public:
  /// CLOCK_THREAD_CPUTIME_ID leaves out the time for which the thread waits.
  explicit Stopwatch(clockid_t clock = CLOCK_MONOTONIC) : clock_(clock) {}

  double seconds() const { return now() - start_; }

 private:
  double now() const {
    timespec time{};
    clock_gettime(clock_, &time);
    return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_nsec) / 1e9);
  }

  clockid_t clock_;
  double start_ = now();
};

}  // namespace culprit
