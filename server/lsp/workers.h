// Slow work, done off the strand.
#pragma once

#include <future>
#include <list>
#include <memory>
#include <stop_token>
#include <thread>
#include <utility>

#include "protocol/event_loop.h"

namespace culprit::lsp {

/// Each job has a thread, so that none waits behind a build. Destruction stops and joins them.
class Workers {
 public:
  explicit Workers(protocol::EventLoop& loop) : loop_(loop) {}
  ~Workers() {
    for (std::jthread& thread : threads_) thread.request_stop();
  }

  /// `work` takes a stop token, and may touch only what it has copied. Then `done` runs on the
  /// strand, with a future that holds the result or the exception.
  template <class Work, class Done>
  std::stop_source start(Work work, const Done& done) {
    using Task = std::packaged_task<std::invoke_result_t<Work, std::stop_token>(std::stop_token)>;
    const auto task = std::make_shared<Task>(std::move(work));
    const auto thread = threads_.emplace(threads_.end());
    *thread = std::jthread([this, task, thread, done](const std::stop_token& stop) {
      (*task)(stop);
      loop_.post([this, task, thread, done] {
        thread->join();  // Or its destructor would make the job look stopped.
        threads_.erase(thread);
        done(task->get_future());
      });
    });
    return thread->get_stop_source();
  }

 private:
  protocol::EventLoop& loop_;
  std::list<std::jthread> threads_;
};

}  // namespace culprit::lsp
