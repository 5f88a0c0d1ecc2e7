// A small buggy C project, and an editor on it.
#pragma once

#include <gmock/gmock.h>

#include <fstream>
#include <memory>

#include "protocol/uri.h"
#include "tests/lsp/client/client.h"
#include "tests/support/scratch.h"

namespace culprit::test {

inline constexpr const char* buggy_source = R"(int wrap(int head, int size) {
  int next = head;
  if (next > size)  // FAULT
    next = 0;
  return next;
}
)";

/// Its build waits at the gate, if there is one.
inline std::map<std::string, std::string> buggy_project() {
  return {{"wrap.c", buggy_source},
          {"tests/check.c", R"(#include <assert.h>
#include <stdlib.h>
int wrap(int head, int size);
int main(int count, char** words) {
  int wrapped = wrap(atoi(words[1]), 8);
  assert(count == 3 && wrapped == atoi(words[2]));  // CHECK
}
)"},
          {"culprit.toml", R"(
build = 'if [ -p "$CULPRIT_STATE.gate" ]; then cat "$CULPRIT_STATE.gate"; fi; $CC wrap.c tests/check.c -o check'
test = [{name = "first", command = "./check 1 1"}, {name = "middle", command = "./check 4 4"},
        {name = "late", command = "./check 7 7"}, {name = "last", command = "./check 8 0"}]
)"}};
}

class Daemon : public testing::Test {
 protected:
  /// `changes` is merged into the usual parameters.
  json start(const json& changes = json::object()) {
    json params = initialize_params({project.root()});
    params.merge_patch(changes);
    editor = std::make_unique<LspClient>(project.state());
    version = 0;
    return editor->initialize(params);
  }

  void start_and_run() {
    start();
    editor->open(source, project.read("wrap.c"));
    ASSERT_EQ(editor->execute("culprit.run")["failing"], 1);
  }

  /// Starts a run, and returns when its build is waiting. Closing the result lets it go on.
  std::ofstream start_held_run() {
    const std::string gate = project.state().string() + ".gate";
    project.sh("mkfifo '" + gate + "'");
    held_run = editor->send_command("culprit.run");
    std::ofstream held(gate);
    fs::remove(gate);
    return held;
  }

  void edit(const json& range, const std::string& text) {
    json params = document(source);
    params["textDocument"]["version"] = ++version;
    params["contentChanges"] = {{{"range", range}, {"text", text}}};
    editor->notify("textDocument/didChange", params);
    editor->settle();
  }

  /// A request about a line of the buggy file.
  json ask(const std::string& method, int line = 0) {
    json params = document(source);
    params["position"] = {{"line", line}, {"character", 0}};
    params["range"] = span(line, 0, line, 0);
    return editor->request("textDocument/" + method, params);
  }

  /// The diagnostic of the best suspect, or null.
  json best(const fs::path& file = {}) {
    const auto found = editor->diagnostics.find(protocol::to_uri(file.empty() ? source : file));
    if (found == editor->diagnostics.end()) return nullptr;
    for (const json& diagnostic : found->second) {
      if (diagnostic["message"].get<std::string>().starts_with("Suspect 1 ")) return diagnostic;
    }
    return nullptr;
  }

  int best_line() { return best().is_null() ? -1 : best()["range"]["start"]["line"].get<int>(); }

  void wait_for_state(const std::string& state) {
    editor->wait_until([&] {
      const std::vector<json>& statuses = editor->received["culprit/status"];
      return !statuses.empty() && statuses.back()["state"] == state;
    });
  }

  static json span(int line, int character, int end_line, int end_character) {
    return {{"start", {{"line", line}, {"character", character}}},
            {"end", {{"line", end_line}, {"character", end_character}}}};
  }

  Scratch project{buggy_project()};
  const fs::path source = project.root() / "wrap.c";
  const int fault = project.line_of("wrap.c", "FAULT") - 1;  ///< As LSP counts.
  const json fault_target = {{"uri", protocol::to_uri(source)}, {"testedLine", fault + 1}};
  std::unique_ptr<LspClient> editor;
  int version = 0;
  int held_run = 0;
};

}  // namespace culprit::test
