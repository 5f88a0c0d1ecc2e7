#include "protocol/wire.h"

#include <algorithm>
#include <boost/describe/class.hpp>
#include <boost/describe/members.hpp>
#include <boost/mp11/algorithm.hpp>
#include <cctype>
#include <nlohmann/json.hpp>
#include <utility>

#include "protocol/methods.h"

namespace culprit::protocol {

#define FIELDS(type, ...) BOOST_DESCRIBE_STRUCT(type, (), (__VA_ARGS__))
FIELDS(Position, line, character)
FIELDS(Range, start, end)
FIELDS(Location, uri, range)
FIELDS(WorkspaceFolder, uri)
FIELDS(InitializeParams, process_id, root_uri, workspace_folders, capabilities,
       initialization_options)
FIELDS(CancelParams, id)
FIELDS(SettingsSections, culprit)
FIELDS(DidChangeConfigurationParams, settings)
FIELDS(WorkspaceFoldersChange, added, removed)
FIELDS(DidChangeWorkspaceFoldersParams, event)
FIELDS(TextDocumentIdentifier, uri)
FIELDS(TextDocumentItem, uri, version, text)
FIELDS(VersionedTextDocumentIdentifier, uri, version)
FIELDS(ContentChange, range, text)
FIELDS(DidOpenParams, text_document)
FIELDS(DidChangeParams, text_document, content_changes)
FIELDS(DocumentParams, text_document)
FIELDS(PositionParams, text_document, position)
FIELDS(RangeParams, text_document, range)
FIELDS(RelatedInformation, location, message)
FIELDS(Diagnostic, range, severity, code, source, message, related_information)
FIELDS(PublishDiagnosticsParams, uri, version, diagnostics)
FIELDS(Target, uri, tested_line, tests, fix)
FIELDS(Command, title, command, arguments)
FIELDS(ExecuteCommandParams, command, arguments, work_done_token)
FIELDS(RunResult, tests, failing, message)
FIELDS(CodeLens, range, command)
FIELDS(TextEdit, range, new_text)
FIELDS(ApplyEditParams, label, edit)
FIELDS(CodeAction, title, kind, is_preferred, edit, command)
FIELDS(MarkupContent, kind, value)
FIELDS(Hover, contents, range)
FIELDS(InlayHint, position, label, padding_left)
FIELDS(MessageParams, type, message)
FIELDS(TokenParams, token)
FIELDS(WorkDoneProgress, kind, title, cancellable, message, percentage)
FIELDS(ProgressParams, token, value)
FIELDS(Fix, id, summary, standing, verified)
FIELDS(Suspect, rank, probability, percentage, heat, location, tested_line, function, source,
       reason, values, remark, evidence, chain, fixes)
FIELDS(SuspectFunction, name, percentage, location, ranks)
FIELDS(SuspectsParams, root, suspects, functions, notes)
FIELDS(Test, name, verdict, message, definition, failure)
FIELDS(TestsParams, root, tests)
FIELDS(StatusParams, root, state, message, failing)
FIELDS(Graph, svg)
FIELDS(DebugCommand, arguments)
#undef FIELDS

namespace {

using nlohmann::json;

template <class T, template <class...> class Template>
constexpr bool is_a = boost::mp11::mp_similar<T, Template<int>>::value;

template <class T, class Visitor>
void for_each_field(Visitor visit) {
  boost::mp11::mp_for_each<boost::describe::describe_members<T, boost::describe::mod_public>>(
      visit);
}

std::string camel_case(std::string name) {
  for (std::size_t at = name.find('_'); at != std::string::npos; at = name.find('_')) {
    name.erase(at, 1);
    name[at] = static_cast<char>(std::toupper(name[at]));
  }
  return name;
}

/// A value of the client's, and where it is. A missing one is null.
struct Input {
  const json& value;
  std::string path;

  Input operator[](const std::string& key) const {
    static const json missing;
    const auto found = value.find(key);
    return {found == value.end() ? missing : *found, path + "." + key};
  }

  void expect(bool holds, const char* what) const {
    if (!holds) throw RpcError(ErrorCode::invalid_params, path + " must be " + what);
  }

  bool is_true() const { return value == true; }
  bool lists(const char* word) const { return std::ranges::count(value, json(word)) > 0; }
};

template <class T>
void read(const Input& input, T& out);

void read(const Input&, Nothing&) {}

void read(const Input& input, ClientCapabilities& out) {
  const Input formats = input["textDocument"]["hover"]["contentFormat"];
  const json& version = input["experimental"]["culprit"]["version"].value;
  out = {
      .encoding =
          input["general"]["positionEncodings"].lists("utf-8") ? Encoding::utf8 : Encoding::utf16,
      .work_done_progress = input["window"]["workDoneProgress"].is_true(),
      .code_lens_refresh = input["workspace"]["codeLens"]["refreshSupport"].is_true(),
      .inlay_hint_refresh = input["workspace"]["inlayHint"]["refreshSupport"].is_true(),
      .plain_text_hover = formats.lists("plaintext") && !formats.lists("markdown"),
      .code_action_literals =
          input["textDocument"]["codeAction"]["codeActionLiteralSupport"].value.is_object(),
      .apply_edit = input["workspace"]["applyEdit"].is_true(),
      .versioned_edits = input["workspace"]["workspaceEdit"]["documentChanges"].is_true(),
      .extensions = version == extensions_version,
  };
}

void read(const Input& input, Settings& out) {
  const auto read_setting = [&](const char* key, auto& setting) {
    if (!input[key].value.is_null()) read(input[key], setting);
  };
  read_setting("top", out.top);
  read_setting("watch", out.watch);
  read_setting("codeLens", out.code_lens);
  read_setting("inlayHints", out.inlay_hints);
  read_setting("configureArguments", out.configure_arguments);
  read_setting("timeout", out.timeout);
  input["timeout"].expect(out.timeout.value_or(1) > 0, "above 0");
  read_setting("budget", out.budget);
  input["budget"].expect(out.budget.value_or(0) >= 0, "0 or more");
}

template <class T>
void read(const Input& input, T& out) {
  const json& value = input.value;
  if constexpr (is_a<T, std::optional>) {
    if (!value.is_null()) read(input, out.emplace(typename T::value_type{}));
  } else if constexpr (is_a<T, std::vector>) {
    input.expect(value.is_array(), "an array");
    for (const json& item : value) read({item, input.path + "[]"}, out.emplace_back());
  } else if constexpr (std::is_same_v<T, Token>) {
    value.is_string() ? read(input, out.template emplace<1>()) : read(input, std::get<0>(out));
  } else if constexpr (std::is_same_v<T, std::string>) {
    input.expect(value.is_string(), "a string");
    value.get_to(out);
  } else if constexpr (std::is_same_v<T, bool>) {
    input.expect(value.is_boolean(), "true or false");
    value.get_to(out);
  } else if constexpr (std::is_integral_v<T>) {
    input.expect(value.is_number_integer(), "an integer");
    input.expect(std::in_range<T>(value.get<std::int64_t>()), "in range");
    value.get_to(out);
  } else if constexpr (std::is_floating_point_v<T>) {
    input.expect(value.is_number(), "a number");
    value.get_to(out);
  } else {
    // Lua clients cannot tell an empty object from an empty array.
    input.expect(value.is_object() || value == json::array(), "an object");
    for_each_field<T>([&](auto field) { read(input[camel_case(field.name)], out.*field.pointer); });
  }
}

template <class T>
json write(const T& value);

json write(const Nothing&) { return nullptr; }

json write(const WorkspaceEdit& edit) {
  if (!edit.version) return {{"changes", json::object({{edit.uri, write(edit.edits)}})}};
  const json change = {{"textDocument", {{"uri", edit.uri}, {"version", *edit.version}}},
                       {"edits", write(edit.edits)}};
  return {{"documentChanges", json::array({change})}};
}

json write(const InitializeResult& result) {
  constexpr int incremental_sync = 2;
  const json capabilities = {
      {"positionEncoding", result.encoding == Encoding::utf8 ? "utf-8" : "utf-16"},
      {"textDocumentSync", {{"openClose", true}, {"change", incremental_sync}, {"save", true}}},
      {"hoverProvider", true},
      {"codeLensProvider", {{"resolveProvider", false}}},
      {"inlayHintProvider", true},
      {"codeActionProvider", {{"codeActionKinds", json::array({"quickfix"})}}},
      {"executeCommandProvider", {{"commands", result.commands}, {"workDoneProgress", true}}},
      {"workspace", {{"workspaceFolders", {{"supported", true}, {"changeNotifications", true}}}}},
      {"experimental", {{"culprit", {{"version", extensions_version}}}}},
  };
  return {{"capabilities", capabilities},
          {"serverInfo", {{"name", "culprit"}, {"version", result.version}}}};
}

template <class T>
json write(const T& value) {
  if constexpr (is_a<T, std::optional>) {
    return value ? write(*value) : json();
  } else if constexpr (is_a<T, std::variant>) {
    return std::visit([](const auto& choice) { return write(choice); }, value);
  } else if constexpr (is_a<T, std::vector>) {
    json items = json::array();
    for (const auto& item : value) items.push_back(write(item));
    return items;
  } else if constexpr (boost::describe::has_describe_members<T>::value) {
    json object = json::object();
    for_each_field<T>([&](auto field) {
      static const std::string key = camel_case(field.name);
      if (json item = write(value.*field.pointer); !item.is_null()) object[key] = std::move(item);
    });
    return object;
  } else {
    return value;
  }
}

}  // namespace

template <class T>
T from_wire(const json& json) {
  T value{};
  read({json, "params"}, value);
  return value;
}

template <class T>
std::string to_wire(const T& value) {
  return write(value).dump(-1, ' ', false, json::error_handler_t::replace);
}

template Nothing from_wire(const json&);
template InitializeParams from_wire(const json&);
template CancelParams from_wire(const json&);
template TokenParams from_wire(const json&);
template DidChangeConfigurationParams from_wire(const json&);
template DidChangeWorkspaceFoldersParams from_wire(const json&);
template ExecuteCommandParams from_wire(const json&);
template DidOpenParams from_wire(const json&);
template DidChangeParams from_wire(const json&);
template DocumentParams from_wire(const json&);
template PositionParams from_wire(const json&);
template RangeParams from_wire(const json&);
template Target from_wire(const json&);

template std::string to_wire(const Nothing&);
template std::string to_wire(const std::string&);
template std::string to_wire(const Token&);
template std::string to_wire(const InitializeResult&);
template std::string to_wire(const std::optional<RunResult>&);
template std::string to_wire(const std::optional<Hover>&);
template std::string to_wire(const std::vector<CodeLens>&);
template std::string to_wire(const std::vector<InlayHint>&);
template std::string to_wire(const CodeActions&);
template std::string to_wire(const ApplyEditParams&);
template std::string to_wire(const Graph&);
template std::string to_wire(const std::optional<Location>&);
template std::string to_wire(const DebugCommand&);
template std::string to_wire(const PublishDiagnosticsParams&);
template std::string to_wire(const MessageParams&);
template std::string to_wire(const TokenParams&);
template std::string to_wire(const ProgressParams&);
template std::string to_wire(const SuspectsParams&);
template std::string to_wire(const TestsParams&);
template std::string to_wire(const StatusParams&);

}  // namespace culprit::protocol
