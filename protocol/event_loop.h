// The strand on which a server's state lives, and its byte stream to the client.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace culprit::protocol {

/// Every callback runs on the thread that called run(), so they share state without locks.
class EventLoop {
 public:
  /// Takes over both descriptors, which may be pipes, sockets, terminals or files.
  EventLoop(int input, int output);
  ~EventLoop();

  /// Returns after stop() or the end of the input, once the client has had time to read.
  void run(std::function<void(std::string_view)> on_input);
  /// Never blocks, however slowly the client reads.
  void write(std::string_view bytes);
  void after(std::chrono::milliseconds delay, std::function<void()> task);
  void stop();

  /// The only member that other threads may call.
  void post(std::function<void()> task);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace culprit::protocol
