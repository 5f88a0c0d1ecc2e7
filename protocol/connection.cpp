#include "protocol/connection.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace culprit::protocol {
namespace {

using nlohmann::json;

/// Copying and comparing JSON recurse, so depth is what could overflow the stack.
constexpr int max_depth = 128;

std::string error_member(ErrorCode code, const std::string& message) {
  return R"("error":{"code":)" + std::to_string(static_cast<int>(code)) + R"(,"message":)" +
         to_wire(message) + "}";
}

json parse(const Frame& frame) {
  if (frame.kind == Frame::Kind::bad_header) {
    throw RpcError(ErrorCode::parse_error, "the header has no valid Content-Length");
  }
  if (frame.kind == Frame::Kind::oversized) {
    throw RpcError(ErrorCode::invalid_request,
                   "the message is over " + std::to_string(max_message_bytes >> 20) + " MiB");
  }
  try {
    return json::parse(frame.body, [](int depth, json::parse_event_t, const json&) {
      if (depth <= max_depth) return true;
      throw RpcError(ErrorCode::invalid_request, "the message is nested too deeply");
    });
  } catch (const json::exception& error) {
    throw RpcError(ErrorCode::parse_error, std::string(error.what()).substr(0, 300));
  }
}

const json& member(const json& message, const char* key) {
  static const json missing;
  const auto found = message.find(key);
  return found == message.end() ? missing : *found;
}

std::optional<Token> id_of(const json& message) {
  const json& id = member(message, "id");
  if (id.is_string()) return id.get<std::string>();
  if (id.is_number_integer()) return id.get<std::int64_t>();
  return std::nullopt;
}

void require(bool holds, const char* complaint) {
  if (!holds) throw RpcError(ErrorCode::invalid_request, complaint);
}

}  // namespace

Connection::Connection(std::function<void(std::string_view)> write) : write_(std::move(write)) {
  on(method::cancel_request, [this](const CancelParams& params) { cancel(params.id); });
}

void Connection::receive(std::string_view bytes) {
  reader_.append(bytes);
  while (phase_ != Phase::exited) {
    const std::optional<Frame> frame = reader_.next();
    if (!frame) break;
    handle(*frame);
  }
}

void Connection::handle(const Frame& frame) {
  std::optional<Token> id;
  try {
    const json message = parse(frame);
    require(message.is_object(), "a message must be one object");
    id = id_of(message);
    const json& name = member(message, "method");
    if (name.is_null() && (message.contains("result") || message.contains("error"))) {
      return handle_response(message);
    }
    require(member(message, "jsonrpc") == "2.0", "jsonrpc must be \"2.0\"");
    require(name.is_string(), "method must be a string");
    require(id || !message.contains("id"), "id must be an integer or a string");
    const json& params = member(message, "params");
    id ? handle_request(*id, name, params) : handle_notification(name, params);
  } catch (const RpcError& error) {
    send_members("\"id\":" + (id ? to_wire(*id) : "null") + "," +
                 error_member(error.code(), error.what()));
  }
}

void Connection::check_phase(std::string_view name) const {
  if (name == method::initialize.name) {
    require(phase_ == Phase::starting, "the server is already initialized");
  } else if (phase_ == Phase::starting) {
    throw RpcError(ErrorCode::server_not_initialized, "initialize must come first");
  }
  require(phase_ != Phase::shut_down, "the server is shut down");
}

void Connection::handle_request(const Token& id, const std::string& name, const json& params) {
  check_phase(name);
  const auto handler = requests_.find(name);
  if (handler == requests_.end()) throw RpcError(ErrorCode::method_not_found, "no method " + name);
  const std::uint64_t ticket = ++last_ticket_;
  open_[ticket] = {.id = id};
  try {
    handler->second(params, ticket);
  } catch (const RpcError& error) {
    return fail(ticket, error.code(), error.what());
  } catch (const std::exception& error) {
    return fail(ticket, ErrorCode::internal_error, error.what());
  }
  if (name == method::initialize.name) phase_ = Phase::serving;
  if (name == method::shutdown.name) {
    while (!open_.empty()) cancel(Token(open_.begin()->second.id));
    phase_ = Phase::shut_down;
    was_shut_down_ = true;
  }
}

void Connection::handle_notification(const std::string& name, const json& params) {
  const bool exiting = name == method::exit.name;
  const auto handler = notifications_.find(name);
  if (handler == notifications_.end() || (phase_ != Phase::serving && !exiting)) return;
  try {
    handler->second(params);
  } catch (const std::exception& error) {
    send(method::log_message, {MessageType::error, name + " was ignored: " + error.what()});
  }
  if (exiting) phase_ = Phase::exited;
}

void Connection::handle_response(const json& message) {
  const json& id = member(message, "id");
  if (!id.is_number_integer()) return;
  const auto awaited = awaited_.extract(id.get<std::int64_t>());
  if (awaited && member(message, "error").is_null()) awaited.mapped()();
}

void Connection::cancel(const Token& id) {
  const auto request =
      std::ranges::find_if(open_, [&](const auto& entry) { return entry.second.id == id; });
  if (request == open_.end()) return;
  const std::function<void()> on_cancel = std::move(request->second.on_cancel);
  fail(request->first, ErrorCode::request_cancelled, "cancelled");
  if (on_cancel) on_cancel();
}

void Connection::answer(std::uint64_t ticket, const std::string& member) {
  if (const auto request = open_.extract(ticket)) {
    send_members("\"id\":" + to_wire(request.mapped().id) + "," + member);
  }
}

void Connection::fail(std::uint64_t ticket, ErrorCode code, const std::string& message) {
  answer(ticket, error_member(code, message));
}

void Connection::send_call(std::string_view name, const std::string& params,
                           const std::string& id) {
  std::string members = R"("method":")" + std::string(name) + "\"";
  if (!id.empty()) members += ",\"id\":" + id;
  if (params != "null") members += ",\"params\":" + params;
  send_members(members);
}

void Connection::send_members(const std::string& members) {
  write_(frame(R"({"jsonrpc":"2.0",)" + members + "}"));
}

}  // namespace culprit::protocol
