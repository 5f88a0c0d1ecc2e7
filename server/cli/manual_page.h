// culprit(1), written from the subcommands' definitions.
#pragma once

#include <list>
#include <string>

#include "server/cli/command.h"

namespace culprit::cli {

/// In the language of man(7).
std::string manual_page(const std::list<Subcommand>& commands);

}  // namespace culprit::cli
