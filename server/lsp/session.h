// What all parts of the daemon share. Only the strand touches it.
#pragma once

#include <string>

#include "protocol/connection.h"
#include "protocol/event_loop.h"
#include "server/lsp/documents.h"
#include "server/lsp/workers.h"

namespace culprit::lsp {

struct Session {
  explicit Session(protocol::EventLoop& event_loop)
      : loop(event_loop),
        client([&event_loop](std::string_view bytes) { event_loop.write(bytes); }),
        workers(event_loop) {}

  void log(protocol::MessageType type, const std::string& message) {
    client.send(protocol::method::log_message, {type, message});
  }

  protocol::EventLoop& loop;
  protocol::Connection client;
  protocol::ClientCapabilities capabilities;
  protocol::Settings settings;
  std::uint64_t jobs_started = 0;
  Documents documents;
  Workers workers;
};

}  // namespace culprit::lsp
