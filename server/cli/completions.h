// Scripts that have a shell complete Culprit's command line, written from its definitions.
#pragma once

#include <list>
#include <string>

#include "server/cli/command.h"

namespace culprit::cli {

std::string bash_completions(const std::list<Subcommand>& commands);
std::string zsh_completions(const std::list<Subcommand>& commands);
std::string fish_completions(const std::list<Subcommand>& commands);

}  // namespace culprit::cli
