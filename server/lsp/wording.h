// What the editor says about a suspect.
#pragma once

#include <string>

#include "server/lsp/markdown.h"
#include "server/lsp/view.h"

namespace culprit::lsp {

/// "Suspect 1 (87%)"
std::string headline(const Mark& mark);

/// The first sentence of the explanation.
std::string reason(const Suspect& suspect);

/// What is worth saying after the values, which the reason would repeat.
std::string remark(const Suspect& suspect);

/// "2 failing and 5 passing tests"
std::string reach(std::size_t failing, std::size_t passing);

/// The failing run's values on one short line; empty if there are none.
std::string values_line(const Suspect& suspect);

/// The whole explanation, with the table of seen against expected behaviour.
std::string explanation(const Mark& mark, const Markdown& markdown);

}  // namespace culprit::lsp
