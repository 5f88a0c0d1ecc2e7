// The table of methods, and the daemon's life from start to exit.
#include "server/lsp/server.h"

#include <signal.h>

#include <cerrno>

#include "protocol/uri.h"
#include "server/lsp/features.h"
#include "server/lsp/workspace.h"

namespace culprit::lsp {
namespace {

namespace command = protocol::command;
namespace method = protocol::method;
using protocol::Nothing;

constexpr std::chrono::milliseconds poll_interval{500};

bool is_alive(pid_t process) { return kill(process, 0) == 0 || errno == EPERM; }

class Server {
 public:
  explicit Server(protocol::EventLoop& loop) : session_(loop), workspace_(session_) {
    handle_lifecycle();
    handle_documents();
    handle_features();
    handle_extensions();
  }

  protocol::Connection& client() { return session_.client; }

 private:
  void handle_lifecycle() {
    client().on(method::initialize, [this](const auto& params) { return initialize(params); });
    client().on(method::initialized, [this](Nothing) { workspace_.publisher().publish_all(); });
    client().on(method::shutdown, [this](Nothing) {
      for (const auto& folder : workspace_.folders()) folder->stop();
      return Nothing();
    });
    client().on(method::exit, [this](Nothing) { session_.loop.stop(); });
    client().on(method::did_change_configuration, [this](const auto& params) {
      if (!params.settings || !params.settings->culprit) return;
      session_.settings = *params.settings->culprit;
      workspace_.publisher().publish_all();
    });
    client().on(method::did_change_folders, [this](const auto& params) {
      for (const auto& folder : params.event.removed) workspace_.remove(folder.uri);
      for (const auto& folder : params.event.added) workspace_.add(folder.uri);
      workspace_.publisher().publish_all();
    });
    client().on(method::execute_command, [this](const auto& params, const CommandReply& reply) {
      workspace_.execute(params, reply);
    });
    client().on(method::cancel_progress, [this](const protocol::TokenParams& params) {
      for (const auto& folder : workspace_.folders()) {
        if (folder->reports_progress_as(params.token)) folder->stop();
      }
    });
  }

  void handle_documents() {
    client().on(method::did_open, [this](const protocol::DidOpenParams& params) {
      session_.documents.open(params.text_document);
      if (rootless_) adopt_project_of(params.text_document.uri);
      workspace_.publisher().publish_soon(params.text_document.uri);
    });
    client().on(method::did_change, [this](const protocol::DidChangeParams& params) {
      session_.documents.change(params);
      workspace_.publisher().publish_soon(params.text_document.uri);
    });
    client().on(method::did_close, [this](const protocol::DocumentParams& params) {
      session_.documents.close(params.text_document.uri);
      workspace_.publisher().publish_soon(params.text_document.uri);
    });
    client().on(method::did_save, [this](const protocol::DocumentParams& params) {
      workspace_.saved(params.text_document.uri);
    });
  }

  void handle_features() {
    client().on(method::hover, [this](const protocol::PositionParams& params) {
      return ask(params.text_document, hover, params.position);
    });
    client().on(method::code_lens, [this](const protocol::DocumentParams& params) {
      return ask(params.text_document, code_lenses);
    });
    client().on(method::inlay_hint, [this](const protocol::RangeParams& params) {
      return ask(params.text_document, inlay_hints, params.range);
    });
    client().on(method::code_action, [this](const protocol::RangeParams& params) {
      return ask(params.text_document, code_actions, params.range);
    });
  }

  void handle_extensions() {
    client().on(method::graph, [this](const protocol::Target& target, const auto& reply) {
      const FolderLine at = workspace_.resolve(target);
      at.folder.draw_graph(at.line, reply);
    });
    client().on(method::locate, [this](const protocol::Target& target) {
      const FolderLine at = workspace_.resolve(target);
      return View(*at.folder.snapshot(), session_).locate(at.line);
    });
    client().on(method::debug_command, [this](const protocol::Target& target) {
      const FolderLine at = workspace_.resolve(target);
      const fs::path& root = at.folder.project().root;
      return protocol::DebugCommand{
          {installation_root() / "bin/culprit", "debug",
           (root / at.line.file).string() + ":" + std::to_string(at.line.line), root}};
    });
  }

  protocol::InitializeResult initialize(const protocol::InitializeParams& params) {
    session_.capabilities = params.capabilities;
    session_.settings = params.initialization_options.value_or(protocol::Settings());
    session_.documents = Documents(params.capabilities.encoding);
    // A client in another container has an id that means nothing here.
    if (params.process_id > 0 && is_alive(*params.process_id)) client_process_ = *params.process_id;
    if (params.workspace_folders && !params.workspace_folders->empty()) {
      for (const auto& folder : *params.workspace_folders) workspace_.add(folder.uri);
    } else if (params.root_uri) {
      workspace_.add(*params.root_uri);
    } else {
      rootless_ = true;
    }
    poll();
    return {.encoding = params.capabilities.encoding,
            .commands = {command::run, command::cancel, command::explain, command::apply_fix,
                         command::dismiss, command::restore},
            .version = CULPRIT_VERSION};
  }

  void poll() {
    if (client_process_ && !is_alive(*client_process_)) return session_.loop.stop();
    session_.loop.after(poll_interval, [this] { poll(); });
    if (client().was_shut_down()) return;
    for (const auto& folder : workspace_.folders()) folder->poll();
    if (session_.documents.forget_changed_files()) workspace_.publisher().publish_all();
  }

  void adopt_project_of(const std::string& uri) {
    const std::optional<fs::path> path = protocol::to_path(uri);
    if (path) workspace_.add(protocol::to_uri(enclosing_project(*path).root));
  }

  /// A feature's answer for a document, which is empty if nothing is known of it.
  template <class Feature, class... Arguments>
  std::invoke_result_t<Feature, View, fs::path, Arguments...> ask(
      const protocol::TextDocumentIdentifier& document, Feature feature,
      const Arguments&... arguments) {
    const std::optional<fs::path> path = session_.documents.path_of(document.uri);
    const std::shared_ptr<Folder> folder = workspace_.folder_of(document.uri);
    if (!path || !folder || !folder->snapshot()) return {};
    return feature(View(*folder->snapshot(), session_), *path, arguments...);
  }

  Session session_;
  Workspace workspace_;
  std::optional<pid_t> client_process_;
  bool rootless_ = false;  ///< The client named no folder, so its documents do.
};

}  // namespace

int serve(int input, int output, const std::stop_token& stop) {
  protocol::EventLoop loop(input, output);
  Server server(loop);
  const std::stop_callback on_stop(stop, [&] { loop.post([&] { loop.stop(); }); });
  loop.run([&](std::string_view bytes) { server.client().receive(bytes); });
  return server.client().was_shut_down() ? 0 : 1;
}

}  // namespace culprit::lsp
