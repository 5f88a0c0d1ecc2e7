// Every method and command, with the types that it carries.
#pragma once

#include <string_view>

#include "protocol/extensions.h"
#include "protocol/types.h"

namespace culprit::protocol {

template <class Params, class Result>
struct Request {
  std::string_view name;
};

template <class Params>
struct Notification {
  std::string_view name;
};

/// Commands, unless the client understands more.
using CodeActions = std::vector<std::variant<Command, CodeAction>>;

namespace method {

// From the client.
constexpr Request<InitializeParams, InitializeResult> initialize{"initialize"};
constexpr Notification<Nothing> initialized{"initialized"};
constexpr Request<Nothing, Nothing> shutdown{"shutdown"};
constexpr Notification<Nothing> exit{"exit"};
constexpr Notification<CancelParams> cancel_request{"$/cancelRequest"};
constexpr Notification<TokenParams> cancel_progress{"window/workDoneProgress/cancel"};
constexpr Notification<DidChangeConfigurationParams> did_change_configuration{
    "workspace/didChangeConfiguration"};
constexpr Notification<DidChangeWorkspaceFoldersParams> did_change_folders{
    "workspace/didChangeWorkspaceFolders"};
constexpr Request<ExecuteCommandParams, std::optional<RunResult>> execute_command{
    "workspace/executeCommand"};
constexpr Notification<DidOpenParams> did_open{"textDocument/didOpen"};
constexpr Notification<DidChangeParams> did_change{"textDocument/didChange"};
constexpr Notification<DocumentParams> did_save{"textDocument/didSave"};
constexpr Notification<DocumentParams> did_close{"textDocument/didClose"};
constexpr Request<PositionParams, std::optional<Hover>> hover{"textDocument/hover"};
constexpr Request<DocumentParams, std::vector<CodeLens>> code_lens{"textDocument/codeLens"};
constexpr Request<RangeParams, std::vector<InlayHint>> inlay_hint{"textDocument/inlayHint"};
constexpr Request<RangeParams, CodeActions> code_action{"textDocument/codeAction"};
constexpr Request<Target, Graph> graph{"culprit/graph"};
constexpr Request<Target, std::optional<Location>> locate{"culprit/locate"};
constexpr Request<Target, DebugCommand> debug_command{"culprit/debugCommand"};

// From the server.
constexpr Notification<PublishDiagnosticsParams> publish_diagnostics{
    "textDocument/publishDiagnostics"};
constexpr Notification<MessageParams> show_message{"window/showMessage"};
constexpr Notification<MessageParams> log_message{"window/logMessage"};
constexpr Request<TokenParams, Nothing> create_progress{"window/workDoneProgress/create"};
constexpr Notification<ProgressParams> progress{"$/progress"};
constexpr Request<Nothing, Nothing> refresh_code_lens{"workspace/codeLens/refresh"};
constexpr Request<Nothing, Nothing> refresh_inlay_hints{"workspace/inlayHint/refresh"};
constexpr Request<ApplyEditParams, Nothing> apply_edit{"workspace/applyEdit"};
constexpr Notification<SuspectsParams> suspects{"culprit/suspects"};
constexpr Notification<TestsParams> tests{"culprit/tests"};
constexpr Notification<StatusParams> status{"culprit/status"};

}  // namespace method

namespace command {

// The server carries these out.
constexpr const char* run = "culprit.run";
constexpr const char* cancel = "culprit.cancel";
constexpr const char* explain = "culprit.explain";
constexpr const char* apply_fix = "culprit.applyFix";
constexpr const char* dismiss = "culprit.dismiss";
constexpr const char* restore = "culprit.restore";

// A client with the extensions carries these out.
constexpr const char* show_explanation = "culprit.showExplanation";
constexpr const char* show_graph = "culprit.showGraph";
constexpr const char* debug = "culprit.debug";

}  // namespace command

}  // namespace culprit::protocol
