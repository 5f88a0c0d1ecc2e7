#include "server/lsp/workspace.h"

#include <algorithm>

#include "protocol/uri.h"
#include "server/lsp/wording.h"

namespace culprit::lsp {
namespace {

namespace command = protocol::command;
using protocol::ErrorCode;
using protocol::MessageType;
using protocol::RpcError;

/// Gathers the outcomes of one request's runs, one for each folder.
struct Tally {
  void add(const Outcome& outcome) {
    const auto append = [](std::string& text, const std::string& line) {
      text += (text.empty() ? "" : "\n") + line;
    };
    if (outcome.snapshot) {
      result.tests += outcome.snapshot->diagnosis().tests.size();
      result.failing += outcome.snapshot->failing();
      append(result.message, outcome.snapshot->summary());
    } else if (outcome.error) {
      append(errors, *outcome.error);
    }
    if (--awaited > 0) return;
    // A workspace may well hold a folder without tests, whose status says so.
    if (!result.message.empty()) return reply(result);
    if (!errors.empty()) return reply.fail(ErrorCode::request_failed, errors);
    reply.fail(ErrorCode::request_cancelled, "the run was stopped");
  }

  CommandReply reply;
  std::size_t awaited = 0;
  protocol::RunResult result;
  std::string errors;
};

const Mark& mark_at(const View& view, const SourceLine& line) {
  for (const Mark& mark : view.marks) {
    if (SourceLine{mark.suspect.location.file, mark.suspect.line()} == line) return mark;
  }
  throw RpcError(ErrorCode::request_failed, "that line is not a suspect, or has been edited");
}

}  // namespace

void Workspace::add(const std::string& uri) {
  if (std::ranges::count(folders_, uri, &Folder::uri) > 0) return;
  try {
    folders_.push_back(std::make_shared<Folder>(session_, uri, [this] {
      if (!session_.client.was_shut_down()) publisher_.publish_all();
    }));
  } catch (const Error& error) {
    session_.log(MessageType::warning, error.what());
  }
}

void Workspace::remove(const std::string& uri) {
  const auto folder = std::ranges::find(folders_, uri, &Folder::uri);
  if (folder == folders_.end()) return;
  (*folder)->stop();
  folders_.erase(folder);
}

std::shared_ptr<Folder> Workspace::folder_of(const std::string& uri) const {
  const std::optional<fs::path> named = protocol::to_path(uri);
  if (!named) return nullptr;
  const fs::path path = real_path(*named);
  const auto fit = [&](const std::shared_ptr<Folder>& folder) {
    const bool tested = folder->snapshot() && folder->snapshot()->name_of(path) != nullptr;
    return std::tuple(folder->contains(path), tested, folder->project().root.native().size());
  };
  const auto best = std::ranges::max_element(folders_, {}, fit);
  return best != folders_.end() && (*best)->contains(path) ? *best : nullptr;
}

FolderLine Workspace::resolve(const protocol::Target& target) const {
  if (!target.uri || !target.tested_line) {
    throw RpcError(ErrorCode::invalid_params, "the argument needs a uri and a testedLine");
  }
  if (const auto folder = folder_of(*target.uri); folder && folder->snapshot()) {
    const fs::path path = real_path(*protocol::to_path(*target.uri));
    if (const std::string* name = folder->snapshot()->name_of(path)) {
      return {*folder, {*name, *target.tested_line}};
    }
  }
  throw RpcError(ErrorCode::request_failed, "no test has run the code in " + *target.uri);
}

Folders Workspace::select(const protocol::Target& target) const {
  if (!target.uri) {
    if (folders_.empty())
      throw RpcError(ErrorCode::request_failed, "open a project's folder first");
    return folders_;
  }
  const std::shared_ptr<Folder> folder = folder_of(*target.uri);
  if (!folder) throw RpcError(ErrorCode::request_failed, *target.uri + " is in no open folder");
  return {folder};
}

void Workspace::execute(const protocol::ExecuteCommandParams& params, const CommandReply& reply) {
  const protocol::Target target = params.arguments && !params.arguments->empty()
                                      ? params.arguments->front()
                                      : protocol::Target();
  if (params.command == command::run) {
    run(target, params.work_done_token, reply);
  } else if (params.command == command::cancel) {
    for (const auto& folder : select(target)) folder->stop();
    reply(std::nullopt);
  } else if (params.command == command::explain) {
    explain(target);
    reply(std::nullopt);
  } else if (params.command == command::apply_fix) {
    apply_fix(target);
    reply(std::nullopt);
  } else if (params.command == command::dismiss) {
    const FolderLine at = resolve(target);
    at.folder.amend([line = at.line](const Project& project) { dismiss_line(project, line); },
                    reply);
  } else if (params.command == command::restore) {
    for (const auto& folder : select(target)) folder->amend(restore_dismissed_lines, reply);
  } else if (params.command.empty()) {
    reply(std::nullopt);  // A lens that is only a label.
  } else {
    throw RpcError(ErrorCode::invalid_params, "no command " + params.command);
  }
}

void Workspace::run(const protocol::Target& target,
                    const std::optional<protocol::Token>& progress_token,
                    const CommandReply& reply) {
  const Folders folders = select(target);
  const auto tally = std::make_shared<Tally>(Tally{.reply = reply, .awaited = folders.size()});
  reply.on_cancel([folders] {
    for (const auto& folder : folders) folder->stop();
  });
  for (const auto& folder : folders) {
    folder->run({.focus = target.tests.value_or(std::vector<std::string>()),
                 .progress_token = folders.size() == 1 ? progress_token : std::nullopt,
                 .done = [tally](const Outcome& outcome) { tally->add(outcome); }});
  }
}

void Workspace::explain(const protocol::Target& target) {
  const FolderLine at = resolve(target);
  const View view(*at.folder.snapshot(), session_);
  session_.client.send(
      protocol::method::show_message,
      {MessageType::info, explanation(view, mark_at(view, at.line), report::Markdown(true))});
}

/// The editor makes the edit, so that its undo works and nothing unsaved is lost.
void Workspace::apply_fix(const protocol::Target& target) {
  if (!session_.capabilities.apply_edit) {
    throw RpcError(ErrorCode::request_failed, "this editor takes no edits; use `culprit fix`");
  }
  const FolderLine at = resolve(target);
  const View view(*at.folder.snapshot(), session_);
  const Mark& mark = mark_at(view, at.line);
  for (const Fix* fix : view.fixes(mark)) {
    if (target.fix && *target.fix != id_of(*fix)) continue;
    return session_.client.send(protocol::method::apply_edit,
                                {fix_title(mark, *fix), view.edit(*fix)});
  }
  throw RpcError(ErrorCode::request_failed,
                 session_.documents.is_as_tested(mark.file)
                     ? "that line has no such fix"
                     : "the file has changed since the tests ran, so run them again first");
}

void Workspace::saved(const std::string& uri) {
  publisher_.publish_tests();
  const std::shared_ptr<Folder> folder = folder_of(uri);
  if (!folder || !session_.settings.watch) return;
  folder->run({.focus = folder->focus(), .done = [](const Outcome&) {}});
}

}  // namespace culprit::lsp
