#include "analysis/support/workers.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

#include "analysis/support/machine.h"

namespace culprit {

void run_workers(unsigned jobs, std::size_t most, const Monitor& monitor,
                 const std::function<void(const Monitor&)>& work) {
  std::mutex mutex;
  std::stop_source stop;
  const std::stop_callback forward(monitor.stop, [&] { stop.request_stop(); });
  const auto locked = [&](const auto& callback) {
    return [&](const auto& message) {
      const std::scoped_lock lock(mutex);
      callback(message);
    };
  };
  const Monitor shared{locked(monitor.progress), locked(monitor.note), stop.get_token()};
  std::exception_ptr first_error;
  const auto guarded_work = [&] {
    try {
      work(shared);
    } catch (...) {
      const std::scoped_lock lock(mutex);
      if (!first_error) first_error = std::current_exception();
      stop.request_stop();
    }
  };
  {
    if (jobs == 0) jobs = usable_cores();
    std::vector<std::jthread> threads;
    while (threads.size() < std::min<std::size_t>(jobs, most)) threads.emplace_back(guarded_work);
  }
  if (first_error) std::rethrow_exception(first_error);
}

void for_each_index(unsigned jobs, std::size_t count, const std::string& stage,
                    const Monitor& monitor, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  run_workers(jobs, count, monitor, [&](const Monitor& shared) {
    for (std::size_t index = next++; index < count; index = next++) {
      shared.throw_if_cancelled();
      shared.progress({stage, index, count, ""});
      work(index);
    }
  });
}

}  // namespace culprit
