// Keeps the client's marks, lists and status equal to the daemon's, sending what has changed.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "server/lsp/folder.h"

namespace culprit::lsp {

using Folders = std::vector<std::shared_ptr<Folder>>;

class Publisher {
 public:
  Publisher(Session& session, const Folders& folders) : session_(session), folders_(folders) {}

  /// After new results, settings or folders.
  void publish_all();
  /// After an edit. Edits that arrive together are published together.
  void publish_soon(const std::string& edited_uri);
  /// Tests' places move with edits too, but the list is long and can wait for a save.
  void publish_tests();

 private:
  void publish_marks();
  void publish_diagnostics();
  template <class Params>
  void update(protocol::Notification<Params> method, const Params& params, bool force = false);

  Session& session_;
  const Folders& folders_;
  std::set<std::string> edited_;
  /// By root. Writing thousands of tests as JSON only to compare them would stall the strand.
  std::map<std::string, std::vector<protocol::Test>> sent_tests_;
  std::map<std::string, std::string> sent_diagnostics_;                   ///< By URI.
  std::map<std::pair<std::string, std::string_view>, std::string> sent_;  ///< By root and method.
};

}  // namespace culprit::lsp
