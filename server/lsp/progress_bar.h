// A run's progress, shown as LSP's work-done progress.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "analysis/support/progress.h"
#include "server/lsp/session.h"

namespace culprit::lsp {

class ProgressBar {
 public:
  /// Without a token of the client's it asks for one, if the client shows progress at all.
  ProgressBar(Session& session, const std::optional<protocol::Token>& offered,
              const std::string& own_token);

  void report(const Progress& progress);
  void end(const std::string& message);
  const protocol::Token& token() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace culprit::lsp
