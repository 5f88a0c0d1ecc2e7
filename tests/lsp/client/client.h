// An editor for tests and benchmarks: it starts the real `culprit lsp` and talks to it.
#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "analysis/support/files.h"
#include "protocol/framing.h"

namespace culprit::test {

using nlohmann::json;

/// What a full-featured editor with Culprit's extensions sends, for these folders.
/// Its settings turn experiments off.
json initialize_params(const std::vector<fs::path>& folders);

/// `{"textDocument": {"uri": ...}}`
json document(const fs::path& file);

/// Waits end when the server says something, and throw if it has gone or is long silent.
class LspClient {
 public:
  /// Without `state`, the server takes $CULPRIT_STATE from this process.
  explicit LspClient(const std::optional<fs::path>& state = std::nullopt);
  LspClient(const LspClient&) = delete;
  LspClient& operator=(const LspClient&) = delete;
  ~LspClient();

  /// Returns the server's capabilities.
  json initialize(const json& params);
  void notify(const std::string& method, const json& params);
  /// Returns the request's id.
  int send(const std::string& method, const json& params);
  int send_command(const std::string& command, const json& argument = json::object());
  /// The whole response.
  json await(int id);
  /// The result. Throws if the answer is an error.
  json request(const std::string& method, const json& params);
  json execute(const std::string& command, const json& argument = json::object());

  void open(const fs::path& file, const std::string& text);
  void wait_until(const std::function<bool()>& done);
  /// Returns once the server has published all that follows from earlier notifications.
  void settle();

  void hang_up();
  /// Waits for the server to exit, and returns its status.
  int exit_status();

  std::map<std::string, json> diagnostics;            ///< By URI; none is empty.
  std::map<std::string, std::vector<json>> received;  ///< The server's parameters, by method.

 private:
  void write(const json& message) const;
  void handle(json message);

  pid_t server_ = 0;
  int socket_ = -1;
  int last_id_ = 0;
  protocol::FrameReader reader_;
  std::map<int, json> responses_;
};

}  // namespace culprit::test
