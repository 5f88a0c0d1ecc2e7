#include "analysis/experiment/budget.h"

#include <algorithm>
#include <cmath>

#include "analysis/sandbox/sandbox.h"

namespace culprit::experiment {

Budget::Budget(const Effort& effort, const Monitor& monitor, std::function<std::string()> describe)
    : effort_(effort),
      monitor_(monitor),
      describe_(std::move(describe)),
      jobs_(effort.jobs != 0 ? effort.jobs : usual_sandbox_count()),
      on_cancel_(monitor.stop,
                 [this] {
                   all_.request_stop();
                   search_.request_stop();
                 }),
      watcher_([this](const std::stop_token& done) { watch(done); }) {}

double Budget::total() const {
  return is_counted() ? static_cast<double>(effort_.runs) * run_milliseconds
                      : effort_.seconds * 1000 * jobs_;
}

double Budget::left() const {
  return total() - (is_counted() ? charged_.load() : 1.0 * elapsed_milliseconds() * jobs_);
}

std::uint32_t Budget::elapsed_milliseconds() const {
  return (std::chrono::steady_clock::now() - start_) / std::chrono::milliseconds(1);
}

void Budget::charge(double milliseconds) {
  charged_ += milliseconds;
  if (is_counted()) enforce();
}

void Budget::reserve(double milliseconds) {
  constexpr double most_share = 0.3;
  reserved_ = std::min(milliseconds, most_share * total());
}

void Budget::enforce() {
  if (left() <= 0) all_.request_stop();
  if (left() <= reserved_) search_.request_stop();
}

void Budget::watch(const std::stop_token& done) {
  constexpr std::chrono::milliseconds tick{100};
  std::mutex mutex;
  std::unique_lock waiting(mutex);
  std::condition_variable_any never;
  do {
    if (!is_counted()) enforce();
    const std::unique_lock speaking(speaking_, std::try_to_lock);
    if (!speaking) continue;
    const bool has_end = !is_counted() && std::isfinite(effort_.seconds);
    const auto seconds = static_cast<std::size_t>(has_end ? std::ceil(effort_.seconds) : 0);
    monitor_.progress({"Experimenting",
                       std::min<std::size_t>(elapsed_milliseconds() / 1000, seconds), seconds,
                       describe_()});
  } while (!never.wait_for(waiting, done, tick, [&] { return done.stop_requested(); }));
}

}  // namespace culprit::experiment
