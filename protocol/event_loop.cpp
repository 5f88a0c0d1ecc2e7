#include "protocol/event_loop.h"

#include <fcntl.h>

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <utility>

namespace culprit::protocol {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;

constexpr std::chrono::seconds last_words_timeout{1};

/// Asio makes a descriptor non-blocking, which the user's shell would inherit from a terminal.
class Stream : public asio::posix::stream_descriptor {
 public:
  Stream(asio::io_context& context, int descriptor)
      : asio::posix::stream_descriptor(context, descriptor), flags_(fcntl(descriptor, F_GETFL)) {}
  ~Stream() { fcntl(native_handle(), F_SETFL, flags_); }

 private:
  int flags_;
};

}  // namespace

struct EventLoop::State {
  State(int in, int out) : input(context, in), output(context, out) {}

  void read() {
    input.async_read_some(asio::buffer(received), [this](error_code error, std::size_t size) {
      if (error) stop();
      if (stopping) return;
      on_input({received.data(), size});
      read();
    });
  }

  void flush() {
    if (!sending.empty()) return;
    if (queued.empty()) {
      if (stopping) context.stop();
      return;
    }
    sending.swap(queued);
    asio::async_write(output, asio::buffer(sending), [this](error_code error, std::size_t) {
      sending.clear();
      error ? context.stop() : flush();
    });
  }

  void after(std::chrono::milliseconds delay, std::function<void()> task) {
    auto timer = std::make_shared<asio::steady_timer>(context, delay);
    timer->async_wait([timer, task = std::move(task)](error_code) { task(); });
  }

  void stop() {
    stopping = true;
    after(last_words_timeout, [this] { context.stop(); });
    flush();
  }

  asio::io_context context;
  Stream input;
  Stream output;
  std::function<void(std::string_view)> on_input;
  std::array<char, 65536> received{};
  std::string sending;
  std::string queued;
  bool stopping = false;
};

EventLoop::EventLoop(int input, int output) : state_(std::make_unique<State>(input, output)) {}

EventLoop::~EventLoop() = default;

void EventLoop::run(std::function<void(std::string_view)> on_input) {
  state_->on_input = std::move(on_input);
  state_->read();
  state_->context.run();
}

void EventLoop::write(std::string_view bytes) {
  state_->queued += bytes;
  state_->flush();
}

void EventLoop::after(std::chrono::milliseconds delay, std::function<void()> task) {
  state_->after(delay, std::move(task));
}

void EventLoop::stop() { state_->stop(); }

void EventLoop::post(std::function<void()> task) { asio::post(state_->context, std::move(task)); }

}  // namespace culprit::protocol
