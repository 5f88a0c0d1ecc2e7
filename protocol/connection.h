// The server's end of a JSON-RPC connection: dispatch, one reply per request, and LSP's lifecycle.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "protocol/framing.h"
#include "protocol/methods.h"
#include "protocol/wire.h"

namespace culprit::protocol {

class Connection;

/// The right to answer a request. Answers after the first are dropped.
template <class Result>
class Reply {
 public:
  Reply(Connection& connection, std::uint64_t ticket) : connection_(&connection), ticket_(ticket) {}

  void operator()(const Result& result) const;
  void fail(ErrorCode code, const std::string& message) const;
  /// Runs if the client cancels the request, which is then already answered.
  void on_cancel(std::function<void()> handler) const;

 private:
  Connection* connection_;
  std::uint64_t ticket_;
};

/// Not thread-safe. No exception of a handler's leaves it.
class Connection {
 public:
  explicit Connection(std::function<void(std::string_view)> write);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  /// Takes the client's bytes, in pieces of any size.
  void receive(std::string_view bytes);
  bool was_shut_down() const { return was_shut_down_; }

  /// The handler takes the parameters, and either returns the result or also takes a Reply.
  template <class Params, class Result, class Handler>
  void on(Request<Params, Result> method, Handler handler) {
    requests_[method.name] = [this, handler](const nlohmann::json& params, std::uint64_t ticket) {
      const Reply<Result> reply(*this, ticket);
      if constexpr (std::is_invocable_v<Handler, Params>) {
        reply(handler(from_wire<Params>(params)));
      } else {
        handler(from_wire<Params>(params), reply);
      }
    };
  }

  template <class Params, class Handler>
  void on(Notification<Params> method, Handler handler) {
    notifications_[method.name] = [handler](const nlohmann::json& params) {
      handler(from_wire<Params>(params));
    };
  }

  template <class Params>
  void send(Notification<Params> method, const Params& params) {
    send_call(method.name, to_wire(params), "");
  }

  /// `on_success` runs when the client answers without an error.
  template <class Params>
  void send(Request<Params, Nothing> method, const Params& params,
            std::function<void()> on_success = {}) {
    const std::int64_t id = ++last_ticket_;
    if (on_success) awaited_[id] = std::move(on_success);
    send_call(method.name, to_wire(params), std::to_string(id));
  }

 private:
  template <class Result>
  friend class Reply;

  enum class Phase { starting, serving, shut_down, exited };

  struct OpenRequest {
    Token id;
    std::function<void()> on_cancel;
  };

  void handle(const Frame& frame);
  void handle_request(const Token& id, const std::string& name, const nlohmann::json& params);
  void handle_notification(const std::string& name, const nlohmann::json& params);
  void handle_response(const nlohmann::json& message);
  void check_phase(std::string_view name) const;
  void cancel(const Token& id);
  void answer(std::uint64_t ticket, const std::string& member);
  void fail(std::uint64_t ticket, ErrorCode code, const std::string& message);
  void send_call(std::string_view name, const std::string& params, const std::string& id);
  void send_members(const std::string& members);

  std::function<void(std::string_view)> write_;
  FrameReader reader_;
  Phase phase_ = Phase::starting;
  bool was_shut_down_ = false;
  std::map<std::string_view, std::function<void(const nlohmann::json&, std::uint64_t)>> requests_;
  std::map<std::string_view, std::function<void(const nlohmann::json&)>> notifications_;
  /// By a ticket of ours, since a client may use an id again.
  std::map<std::uint64_t, OpenRequest> open_;
  std::map<std::int64_t, std::function<void()>> awaited_;
  std::uint64_t last_ticket_ = 0;
};

template <class Result>
void Reply<Result>::operator()(const Result& result) const {
  connection_->answer(ticket_, "\"result\":" + to_wire(result));
}

template <class Result>
void Reply<Result>::fail(ErrorCode code, const std::string& message) const {
  connection_->fail(ticket_, code, message);
}

template <class Result>
void Reply<Result>::on_cancel(std::function<void()> handler) const {
  const auto request = connection_->open_.find(ticket_);
  if (request != connection_->open_.end()) request->second.on_cancel = std::move(handler);
}

}  // namespace culprit::protocol
