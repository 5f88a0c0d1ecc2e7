// What the editor says about a suspect.
#pragma once

#include <string>

#include "server/lsp/view.h"
#include "server/report/markdown.h"

namespace culprit::lsp {

/// "Suspect 1 (87%)"
std::string headline(const Mark& mark);

/// The first sentence of the explanation.
std::string reason(const Suspect& suspect);

/// What is worth saying after the values, which the reason would repeat.
std::string remark(const Suspect& suspect);

/// "Fix, passes all 7 tests: head_ >= slots_.size()"
std::string fix_title(const Mark& mark, const Fix& fix);

/// The failing run's values on one short line; empty if there are none.
std::string values_line(const Suspect& suspect);

/// The whole explanation, with the best fix and the table of seen against expected behaviour.
std::string explanation(const View& view, const Mark& mark, const report::Markdown& markdown);

}  // namespace culprit::lsp
