// The standard LSP features. Those that take a path answer for that file alone.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/lsp/view.h"

namespace culprit::lsp {

using DiagnosticsByUri = std::map<std::string, std::vector<protocol::Diagnostic>>;

void add_diagnostics(const View& view, DiagnosticsByUri& diagnostics);

std::vector<protocol::CodeLens> code_lenses(const View& view, const fs::path& path);

std::optional<protocol::Hover> hover(const View& view, const fs::path& path,
                                     protocol::Position position);

std::vector<protocol::InlayHint> inlay_hints(const View& view, const fs::path& path,
                                             const protocol::Range& range);

protocol::CodeActions code_actions(const View& view, const fs::path& path,
                                   const protocol::Range& range);

}  // namespace culprit::lsp
