// culprit generate: the manual page or a shell's completions.
#include <map>
#include <memory>

#include "server/cli/command.h"
#include "server/cli/completions.h"
#include "server/cli/manual_page.h"
#include "server/cli/terminal.h"

namespace culprit::cli {
namespace {

struct Options {
  std::string kind;
  std::string output;
};

const Registration registration([] {
  static const std::map<std::string, std::string (*)(const std::list<Subcommand>&)> writers = {
      {"man", manual_page},
      {"bash", bash_completions},
      {"zsh", zsh_completions},
      {"fish", fish_completions}};
  std::vector<std::string> kinds;
  kinds.reserve(writers.size());
  for (const auto& [kind, writer] : writers) kinds.push_back(kind);

  const auto options = std::make_shared<Options>();
  return Subcommand{
      .name = "generate",
      .help = "Print the manual page, or completions for a shell",
      .arguments = {{.name = "KIND",
                     .help = "What to print",
                     .target = &options->kind,
                     .choices = kinds,
                     .required = true},
                    {.name = "--output",
                     .help = "Write it to this file",
                     .target = &options->output}},
      .run =
          [options](const Monitor&) {
            deliver(writers.at(options->kind)(subcommands()), options->output);
            return exit_success;
          },
      .examples = {{"culprit generate man | man -l -", "Read the manual page."},
                   {"culprit generate fish --output ~/.config/fish/completions/culprit.fish",
                    "Have fish complete Culprit's commands."}}};
});

}  // namespace
}  // namespace culprit::cli
