// The open folders, and the commands that act on them.
#pragma once

#include <memory>
#include <string>

#include "server/lsp/publisher.h"

namespace culprit::lsp {

/// A line as it was tested, and the folder whose diagnosis knows it.
struct FolderLine {
  Folder& folder;
  SourceLine line;
};

class Workspace {
 public:
  explicit Workspace(Session& session) : session_(session), publisher_(session, folders_) {}

  const Folders& folders() const { return folders_; }
  Publisher& publisher() { return publisher_; }

  /// A folder that cannot be opened is logged and left out.
  void add(const std::string& uri);
  void remove(const std::string& uri);
  /// The innermost folder that holds the file, or null.
  std::shared_ptr<Folder> folder_of(const std::string& uri) const;
  /// Throws an RpcError if the target names no tested line.
  FolderLine resolve(const protocol::Target& target) const;

  void execute(const protocol::ExecuteCommandParams& params, const CommandReply& reply);
  /// Reruns the tests, if the user has turned watching on.
  void saved(const std::string& uri);

 private:
  Folders select(const protocol::Target& target) const;
  void run(const protocol::Target& target, const std::optional<protocol::Token>& progress_token,
           const CommandReply& reply);
  void explain(const protocol::Target& target);
  void apply_fix(const protocol::Target& target);

  Session& session_;
  Folders folders_;
  Publisher publisher_;
};

}  // namespace culprit::lsp
