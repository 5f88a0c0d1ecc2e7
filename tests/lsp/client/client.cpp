#include "tests/lsp/client/client.h"

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "protocol/uri.h"

namespace culprit::test {
namespace {

constexpr int longest_silence_ms = 300'000;

json result_of(const json& response) {
  if (response.contains("error")) throw std::runtime_error(response["error"].dump());
  return response["result"];
}

}  // namespace

json initialize_params(const std::vector<fs::path>& folders) {
  json params = json::parse(R"({"workspaceFolders": [],
    "initializationOptions": {"budget": 0}, "capabilities": {
    "window": {"workDoneProgress": true},
    "workspace": {"codeLens": {"refreshSupport": true}, "inlayHint": {"refreshSupport": true}},
    "textDocument": {"codeAction": {"codeActionLiteralSupport": {}}},
    "experimental": {"culprit": {"version": 1}}}})");
  for (const fs::path& folder : folders) {
    params["workspaceFolders"].push_back({{"uri", protocol::to_uri(folder)}, {"name", "folder"}});
  }
  return params;
}

json document(const fs::path& file) {
  return {{"textDocument", {{"uri", protocol::to_uri(file)}}}};
}

LspClient::LspClient(const std::optional<fs::path>& state) {
  std::vector<std::string> words = {"env", installation_root() / "bin/culprit", "lsp"};
  if (state) words.insert(words.begin() + 1, "CULPRIT_STATE=" + state->string());
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });

  std::array<int, 2> ends{};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  const int failure = posix_spawnp(&server_, "env", &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  socket_ = ends[0];
  if (failure != 0) throw std::runtime_error("cannot start culprit lsp");
}

LspClient::~LspClient() {
  close(socket_);
  if (server_ != 0) exit_status();
}

void LspClient::hang_up() { close(std::exchange(socket_, -1)); }

int LspClient::exit_status() {
  int status = 0;
  waitpid(std::exchange(server_, 0), &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

json LspClient::initialize(const json& params) {
  const json result = request("initialize", params);
  notify("initialized", json::object());
  return result["capabilities"];
}

void LspClient::write(const json& message) const {
  json whole = message;
  whole["jsonrpc"] = "2.0";
  const std::string bytes =
      protocol::frame(whole.dump(-1, ' ', false, json::error_handler_t::replace));
  if (::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) != std::ssize(bytes)) {
    throw std::runtime_error("the server does not listen");
  }
}

void LspClient::notify(const std::string& method, const json& params) {
  write({{"method", method}, {"params", params}});
}

int LspClient::send(const std::string& method, const json& params) {
  write({{"id", ++last_id_}, {"method", method}, {"params", params}});
  return last_id_;
}

int LspClient::send_command(const std::string& command, const json& argument) {
  return send("workspace/executeCommand",
              {{"command", command}, {"arguments", json::array({argument})}});
}

json LspClient::await(int id) {
  wait_until([&] { return responses_.contains(id); });
  return std::move(responses_.extract(id).mapped());
}

json LspClient::request(const std::string& method, const json& params) {
  return result_of(await(send(method, params)));
}

json LspClient::execute(const std::string& command, const json& argument) {
  return result_of(await(send_command(command, argument)));
}

void LspClient::open(const fs::path& file, const std::string& text) {
  json params = document(file);
  params["textDocument"].update({{"languageId", "c"}, {"version", 0}, {"text", text}});
  notify("textDocument/didOpen", params);
}

void LspClient::settle() {
  // The first answer may overtake marks that are published after a burst of messages.
  for (int round = 0; round < 2; ++round) await(send("$/nothing", nullptr));
}

void LspClient::wait_until(const std::function<bool()>& done) {
  while (!done()) {
    if (const auto message = reader_.next()) {
      handle(json::parse(message->body));
      continue;
    }
    pollfd readable = {.fd = socket_, .events = POLLIN};
    if (poll(&readable, 1, longest_silence_ms) != 1)
      throw std::runtime_error("the server is silent");
    std::array<char, 65536> bytes;
    const ssize_t size = read(socket_, bytes.data(), bytes.size());
    if (size <= 0) throw std::runtime_error("the server has gone");
    reader_.append({bytes.data(), static_cast<std::size_t>(size)});
  }
}

void LspClient::handle(json message) {
  if (!message.contains("method")) {
    const int id = message["id"];
    responses_[id] = std::move(message);
    return;
  }
  if (message.contains("id")) write({{"id", message["id"]}, {"result", nullptr}});
  const json& params = received[message["method"]].emplace_back(std::move(message["params"]));
  if (message["method"] != "textDocument/publishDiagnostics") return;
  diagnostics[params["uri"]] = params["diagnostics"];
  if (params["diagnostics"].empty()) diagnostics.erase(params["uri"].get<std::string>());
}

}  // namespace culprit::test
