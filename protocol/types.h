// The parts of LSP 3.17 that Culprit uses. On the wire, field names are in camel case and absent
// optional fields are left out.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace culprit::protocol {

/// No parameters, or a null result.
struct Nothing {};

/// A request's id, or a progress token.
using Token = std::variant<std::int64_t, std::string>;

enum class Encoding { utf8, utf16 };

/// Both count from 0, and `character` counts units of the agreed Encoding.
struct Position {
  std::uint32_t line = 0;
  std::uint32_t character = 0;

  auto operator<=>(const Position&) const = default;
};

struct Range {
  Position start;
  Position end;

  bool operator==(const Range&) const = default;
};

struct Location {
  std::string uri;
  Range range;

  bool operator==(const Location&) const = default;
};

struct WorkspaceFolder {
  std::string uri;
};

/// What matters of the client's capabilities, flattened.
struct ClientCapabilities {
  Encoding encoding = Encoding::utf16;
  bool work_done_progress = false;
  bool code_lens_refresh = false;
  bool inlay_hint_refresh = false;
  bool plain_text_hover = false;
  bool code_action_literals = false;
  bool apply_edit = false;
  bool versioned_edits = false;
  bool extensions = false;  ///< The client implements extensions.h.
};

/// The user's editor settings.
struct Settings {
  std::uint32_t top = 5;
  bool watch = false;
  bool code_lens = true;
  bool inlay_hints = true;
  std::vector<std::string> configure_arguments;
  std::optional<double> timeout;
  std::optional<double> budget;
};

struct InitializeParams {
  std::optional<std::int64_t> process_id;
  std::optional<std::string> root_uri;
  std::optional<std::vector<WorkspaceFolder>> workspace_folders;
  ClientCapabilities capabilities;
  std::optional<Settings> initialization_options;
};

struct InitializeResult {
  Encoding encoding = Encoding::utf16;
  std::vector<std::string> commands;
  std::string version;
};

struct CancelParams {
  Token id;
};

struct SettingsSections {
  std::optional<Settings> culprit;
};

struct DidChangeConfigurationParams {
  std::optional<SettingsSections> settings;
};

struct WorkspaceFoldersChange {
  std::vector<WorkspaceFolder> added;
  std::vector<WorkspaceFolder> removed;
};

struct DidChangeWorkspaceFoldersParams {
  WorkspaceFoldersChange event;
};

struct TextDocumentIdentifier {
  std::string uri;
};

struct TextDocumentItem {
  std::string uri;
  std::int64_t version = 0;
  std::string text;
};

struct VersionedTextDocumentIdentifier {
  std::string uri;
  std::int64_t version = 0;
};

struct ContentChange {
  std::optional<Range> range;  ///< The whole text if absent.
  std::string text;
};

struct DidOpenParams {
  TextDocumentItem text_document;
};

struct DidChangeParams {
  VersionedTextDocumentIdentifier text_document;
  std::vector<ContentChange> content_changes;
};

struct DocumentParams {
  TextDocumentIdentifier text_document;
};

struct PositionParams {
  TextDocumentIdentifier text_document;
  Position position;
};

struct RangeParams {
  TextDocumentIdentifier text_document;
  Range range;
};

enum class Severity { error = 1, warning, information, hint };

struct RelatedInformation {
  Location location;
  std::string message;
};

struct Diagnostic {
  Range range;
  Severity severity = Severity::warning;
  std::string code;
  std::string source = "culprit";
  std::string message;
  std::vector<RelatedInformation> related_information;
};

struct PublishDiagnosticsParams {
  std::string uri;
  std::optional<std::int64_t> version;
  std::vector<Diagnostic> diagnostics;
};

/// The one argument of every command: a folder, a suspect, a fix, or tests to explain.
struct Target {
  std::optional<std::string> uri;
  /// From 1, in the file as it was tested, so that it names one line whatever is typed later.
  std::optional<std::uint32_t> tested_line;
  std::optional<std::vector<std::string>> tests;
  std::optional<std::string> fix;  ///< The id of one of the suspect's fixes.
};

struct Command {
  std::string title;
  std::string command;
  std::vector<Target> arguments;
};

struct ExecuteCommandParams {
  std::string command;
  std::optional<std::vector<Target>> arguments;
  std::optional<Token> work_done_token;
};

/// The result of the command that runs the tests.
struct RunResult {
  std::uint32_t tests = 0;
  std::uint32_t failing = 0;
  std::string message;
};

struct CodeLens {
  Range range;
  Command command;
};

struct TextEdit {
  Range range;
  std::string new_text;
};

/// Of one document. With a version, the client refuses it if the document has moved on.
struct WorkspaceEdit {
  std::string uri;
  std::optional<std::int64_t> version;
  std::vector<TextEdit> edits;
};

struct ApplyEditParams {
  std::string label;
  WorkspaceEdit edit;
};

struct CodeAction {
  std::string title;
  std::string kind = "quickfix";
  std::optional<bool> is_preferred;
  std::optional<WorkspaceEdit> edit;
  std::optional<Command> command;
};

struct MarkupContent {
  std::string kind;
  std::string value;
};

struct Hover {
  MarkupContent contents;
  Range range;
};

struct InlayHint {
  Position position;
  std::string label;
  bool padding_left = true;
};

enum class MessageType { error = 1, warning, info, log };

struct MessageParams {
  MessageType type = MessageType::info;
  std::string message;
};

struct TokenParams {
  Token token;
};

struct WorkDoneProgress {
  std::string kind;  ///< "begin", "report" or "end".
  std::optional<std::string> title;
  std::optional<bool> cancellable;
  std::optional<std::string> message;
  std::optional<std::uint32_t> percentage;
};

struct ProgressParams {
  Token token;
  WorkDoneProgress value;
};

}  // namespace culprit::protocol
