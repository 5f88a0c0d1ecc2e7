#include "analysis/runner/testing/schedule.h"

#include <algorithm>
#include <condition_variable>
#include <list>
#include <map>
#include <mutex>
#include <thread>

#include "analysis/support/error.h"

namespace culprit {
namespace {

/// Most runners are serial by default, and a suite that ends this soon gains nothing from a risk.
constexpr std::chrono::seconds serial_start{1};

using Index = std::map<std::string, std::vector<std::size_t>>;

class Scheduler {
 public:
  Scheduler(const std::vector<TestCommand>& commands, const Schedule& schedule)
      : commands_(commands), schedule_(schedule) {
    for (std::size_t i = 0; i < commands.size(); ++i) {
      by_name_[commands[i].name].push_back(i);
      for (const auto& fixture : commands[i].fixtures_setup) set_ups_[fixture].push_back(i);
      for (const auto& fixture : commands[i].fixtures_required) users_[fixture].push_back(i);
      for (const auto& fixture : commands[i].fixtures_cleanup) clean_ups_[fixture].push_back(i);
    }
    for (const std::size_t command : schedule.order) enlist(command);
  }

  std::set<std::size_t> run(const std::stop_token& stop) {
    const std::stop_callback forward(stop, [&] { stop_.request_stop(); });
    {
      std::vector<std::jthread> workers;
      const std::size_t count = std::min<std::size_t>(schedule_.jobs, waiting_.size());
      for (std::size_t i = 1; i < count; ++i) workers.emplace_back([this] { work(serial_start); });
      work({});
    }
    if (error_) std::rethrow_exception(error_);
    if (stop.stop_requested()) throw Cancelled();
    return disturbed_;
  }

 private:
  static std::vector<std::size_t> look_up(const Index& index,
                                          const std::vector<std::string>& keys) {
    std::vector<std::size_t> found;
    for (const std::string& key : keys) {
      if (const auto entry = index.find(key); entry != index.end()) {
        found.insert(found.end(), entry->second.begin(), entry->second.end());
      }
    }
    return found;
  }

  void enlist(std::size_t command) {
    if (!unfinished_.insert(command).second) return;
    waiting_.push_back(command);
    for (const Index* index : {&set_ups_, &clean_ups_}) {
      for (const std::size_t fixture : look_up(*index, commands_[command].fixtures_required)) {
        if (!commands_[fixture].disabled) enlist(fixture);
      }
    }
  }

  bool can_start(std::size_t index) const {
    const TestCommand& command = commands_[index];
    for (const std::size_t other : running_) {
      const std::vector<std::string>& held = commands_[other].resource_locks;
      if (command.serial || commands_[other].serial ||
          std::ranges::find_first_of(held, command.resource_locks) != held.end()) {
        return false;
      }
    }
    const auto are_done = [&](const Index& by_key, const std::vector<std::string>& keys) {
      return std::ranges::none_of(look_up(by_key, keys), [&](std::size_t other) {
        return other != index && unfinished_.contains(other);
      });
    };
    return are_done(by_name_, command.depends) && are_done(set_ups_, command.fixtures_required) &&
           are_done(set_ups_, command.fixtures_cleanup) &&
           are_done(users_, command.fixtures_cleanup);
  }

  std::list<std::size_t>::iterator next() {
    const auto found = std::ranges::find_if(waiting_, [&](std::size_t i) { return can_start(i); });
    // Only a cycle of dependencies leaves nothing to start and nothing to wait for.
    return found == waiting_.end() && running_.empty() ? waiting_.begin() : found;
  }

  void work(std::chrono::seconds delay) {
    std::unique_lock lock(mutex_);
    const std::stop_token stop = stop_.get_token();
    changed_.wait_for(lock, stop, delay, [&] { return waiting_.empty(); });
    while (
        changed_.wait(lock, stop, [&] { return waiting_.empty() || next() != waiting_.end(); }) &&
        !waiting_.empty() && !stop.stop_requested()) {
      const auto chosen = next();
      const std::size_t command = *chosen;
      waiting_.erase(chosen);
      running_.insert(command);
      if (running_.size() > 1) disturbed_.insert(running_.begin(), running_.end());
      if (*unfinished_.begin() < command || command < latest_) disturbed_.insert(command);
      latest_ = std::max(latest_, command);
      const bool has_fixtures =
          std::ranges::none_of(look_up(set_ups_, commands_[command].fixtures_required),
                               [&](std::size_t set_up) { return failed_.contains(set_up); });
      lock.unlock();
      bool passed = false;
      std::exception_ptr error;
      try {
        if (!has_fixtures) schedule_.skip(command);
        passed = has_fixtures && schedule_.run(command, stop);
      } catch (...) {
        error = std::current_exception();
      }
      lock.lock();
      if (!error_) error_ = error;
      if (error) stop_.request_stop();
      if (!passed) failed_.insert(command);
      running_.erase(command);
      unfinished_.erase(command);
      changed_.notify_all();
    }
  }

  const std::vector<TestCommand>& commands_;
  const Schedule& schedule_;
  Index by_name_;
  Index set_ups_;
  Index users_;
  Index clean_ups_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::stop_source stop_;
  std::exception_ptr error_;
  std::list<std::size_t> waiting_;
  std::set<std::size_t> running_;
  std::set<std::size_t> unfinished_;
  std::set<std::size_t> failed_;
  std::set<std::size_t> disturbed_;
  std::size_t latest_ = 0;
};

}  // namespace

std::set<std::size_t> run_schedule(const std::vector<TestCommand>& commands,
                                   const Schedule& schedule, const std::stop_token& stop) {
  return Scheduler(commands, schedule).run(stop);
}

}  // namespace culprit
