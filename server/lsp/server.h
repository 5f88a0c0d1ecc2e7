// The language server.
#pragma once

#include <stop_token>

namespace culprit::lsp {

/// Serves one client until it leaves or `stop` is requested. Takes over both descriptors.
/// Returns the exit status that LSP asks for: 0 if the client shut the server down, or else 1.
int serve(int input, int output, const std::stop_token& stop);

}  // namespace culprit::lsp
