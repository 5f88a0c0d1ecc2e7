// Framing, JSON-RPC and the lifecycle, over a transport made of strings.
#include "protocol/connection.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <random>

namespace culprit::protocol {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* hover_params =
    R"({"textDocument":{"uri":"file:///a.c"},"position":{"line":1,"character":2}})";

std::string request(const json& id, const std::string& name, const std::string& params = "{}") {
  return frame(R"({"jsonrpc":"2.0","id":)" + id.dump() + R"(,"method":")" + name +
               R"(","params":)" + params + "}");
}

std::string notification(const std::string& name, const std::string& params = "{}") {
  return frame(R"({"jsonrpc":"2.0","method":")" + name + R"(","params":)" + params + "}");
}

class Rpc : public testing::Test {
 protected:
  Rpc() {
    connection.on(method::initialize, [this](const InitializeParams& params) {
      capabilities = params.capabilities;
      return InitializeResult();
    });
    connection.on(method::shutdown, [](Nothing) { return Nothing(); });
    connection.on(method::exit, [this](Nothing) { events.emplace_back("exit"); });
    connection.on(method::did_save, [this](const auto&) { events.emplace_back("saved"); });
    connection.on(method::hover, [](const PositionParams& params) {
      if (params.position.line == 13) throw std::logic_error("unlucky");
      return Hover{.contents = {"markdown", "caf\xE9"}};
    });
    connection.on(method::execute_command, [this](const auto&, const auto& reply) {
      reply.on_cancel([this] { events.emplace_back("cancelled"); });
      pending.push_back(reply);
    });
  }

  /// What the server has written since the last call.
  std::vector<json> send(std::string_view bytes) {
    connection.receive(bytes);
    std::vector<json> messages;
    while (const auto message = written.next()) messages.push_back(json::parse(message->body));
    return messages;
  }

  /// 0 for a result.
  std::vector<int> codes(std::string_view bytes) {
    std::vector<int> found;
    for (const json& message : send(bytes))
      found.push_back(message.value("/error/code"_json_pointer, 0));
    return found;
  }

  void start() { ASSERT_THAT(codes(request(0, "initialize")), ElementsAre(0)); }

  const std::string hover = request(1, "textDocument/hover", hover_params);
  const std::string run = request("r", "workspace/executeCommand", R"({"command":"c"})");
  const std::string save = notification("textDocument/didSave", hover_params);
  FrameReader written;
  Connection connection{[this](std::string_view bytes) { written.append(bytes); }};
  ClientCapabilities capabilities;
  std::vector<std::string> events;
  std::vector<Reply<std::optional<RunResult>>> pending;
};

TEST_F(Rpc, EnforcesTheLifecycle) {
  EXPECT_THAT(codes(hover + save), ElementsAre(-32002));
  start();
  EXPECT_THAT(codes(request(2, "initialize") + hover), ElementsAre(-32600, 0));
  EXPECT_THAT(codes(request(3, "shutdown", "null") + hover + save), ElementsAre(0, -32600));
  EXPECT_THAT(codes(notification("exit") + hover), IsEmpty());
  EXPECT_THAT(events, ElementsAre("exit"));
  EXPECT_TRUE(connection.was_shut_down());
}

TEST_F(Rpc, AFailedInitializeCanBeRepeated) {
  EXPECT_THAT(codes(request(0, "initialize", R"({"initializationOptions":{"top":"many"}})")),
              ElementsAre(-32602));
  start();
}

TEST_F(Rpc, AnswersBadMessagesAndCarriesOn) {
  start();
  const std::vector<std::pair<std::string, int>> cases = {
      {frame("{"), -32700},
      {frame(""), -32700},
      {frame("\"\xFF\""), -32700},
      {frame("[1e999]"), -32700},
      {"Content-Length: -3\r\n\r\n{}", -32700},
      {"Content-Length: 99999999999999999999999\r\n\r\n{}", -32700},
      {"Content-Type: x\r\n\r\n{}", -32700},
      {std::string(3 * max_header_bytes, 'x'), -32700},
      {frame("[]"), -32600},
      {frame(R"({"id":4,"method":"shutdown"})"), -32600},
      {frame(R"({"jsonrpc":"2.0","id":4,"method":5})"), -32600},
      {frame(R"({"jsonrpc":"2.0","id":{},"method":"shutdown"})"), -32600},
      {frame(std::string(100000, '[')), -32600},
      {request(4, "no/such"), -32601},
      {request(4, "textDocument/hover"), -32602},
      {request(4, "textDocument/hover", "7"), -32602},
  };
  for (const auto& [bytes, code] : cases) {
    EXPECT_THAT(codes(bytes + hover), ElementsAre(code, 0)) << bytes.substr(0, 60);
  }
}

TEST_F(Rpc, RefusesAnOversizedMessageBeforeItsBodyComes) {
  start();
  const std::size_t size = max_message_bytes + 1;
  EXPECT_THAT(codes("Content-Length: " + std::to_string(size) + "\r\n\r\n"), ElementsAre(-32600));
  EXPECT_THAT(codes(hover + std::string(size - hover.size(), ' ')), IsEmpty());
  EXPECT_THAT(codes(hover), ElementsAre(0));
}

TEST_F(Rpc, NamesTheFieldAtFault) {
  start();
  const json reply = send(
      request(4, "textDocument/hover", R"({"textDocument":{"uri":""},"position":{"line":-1}})"))[0];
  EXPECT_THAT(reply["error"]["message"].get<std::string>(), HasSubstr("params.position.line"));
  EXPECT_EQ(send(notification("textDocument/didSave"))[0]["method"], "window/logMessage");
}

TEST_F(Rpc, IgnoresUnknownNotificationsAndResponses) {
  start();
  EXPECT_THAT(send(notification("$/what") + frame(R"({"jsonrpc":"2.0","id":9,"result":1})") +
                   notification("$/cancelRequest", R"({"id":77})")),
              IsEmpty());
}

TEST_F(Rpc, AHandlersExceptionIsAnError) {
  start();
  EXPECT_THAT(codes(request(4, "textDocument/hover",
                            R"({"textDocument":{"uri":""},"position":{"line":13,"character":0}})")),
              ElementsAre(-32603));
}

TEST_F(Rpc, ReplacesBytesThatAreNotUtf8) {
  start();
  EXPECT_EQ(send(hover)[0]["result"]["contents"]["value"], "caf\uFFFD");
}

TEST_F(Rpc, ARequestGetsOneReply) {
  start();
  EXPECT_THAT(codes(run + notification("$/cancelRequest", R"({"id":"r"})")), ElementsAre(-32800));
  EXPECT_THAT(events, ElementsAre("cancelled"));

  // The late answer must not be taken for that of a new request with the same id.
  EXPECT_THAT(codes(run), IsEmpty());
  pending[0](RunResult{.tests = 1});
  pending[1](RunResult{.tests = 2});
  pending[1](RunResult{.tests = 3});
  const std::vector<json> replies = send("");
  ASSERT_EQ(replies.size(), 1U);
  EXPECT_EQ(replies[0]["result"]["tests"], 2);
}

TEST_F(Rpc, ShutdownCancelsOpenRequests) {
  start();
  EXPECT_THAT(codes(run + request(5, "shutdown")), ElementsAre(0, -32800));
}

TEST_F(Rpc, ReadsCapabilitiesOfAnyShape) {
  send(request(0, "initialize", R"({"capabilities":{"general":{"positionEncodings":["utf-16",
      "utf-8"]},"window":7,"textDocument":{"hover":{"contentFormat":["plaintext"]}},
      "experimental":{"culprit":{"version":2}}}})"));
  EXPECT_EQ(capabilities.encoding, Encoding::utf8);
  EXPECT_TRUE(capabilities.plain_text_hover);
  EXPECT_FALSE(capabilities.work_done_progress);
  EXPECT_FALSE(capabilities.extensions);
}

TEST_F(Rpc, TakesBytesInPiecesOfAnySize) {
  start();
  const std::string body = R"({"jsonrpc":"2.0","id":1,"method":"no/such"})";
  const std::string stream = hover + "junk\r\n\r\n" + hover +
                             "Content-Type: a\r\ncontent-length:" + std::to_string(body.size()) +
                             " \r\n\r\n" + body;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 50; ++round) {
    std::vector<int> found;
    for (std::size_t at = 0; at < stream.size();) {
      const std::size_t size = 1 + random() % (round + 1);
      for (const int code : codes(stream.substr(at, size))) found.push_back(code);
      at += size;
    }
    ASSERT_THAT(found, ElementsAre(0, -32700, 0, -32601));
  }
}

}  // namespace
}  // namespace culprit::protocol
