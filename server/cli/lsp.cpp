// culprit lsp
#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <memory>

#include "server/cli/command.h"
#include "server/lsp/server.h"

namespace culprit::cli {
namespace {

/// Moves a standard stream to a descriptor of its own, out of reach of children and stray prints.
int take_stream(int standard, int replacement) {
  const int own = fcntl(standard, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (own < 0) throw Error("standard input and output must be open", "Start it from an editor.");
  dup2(replacement, standard);
  return own;
}

Subcommand lsp_command() {
  const auto stdio = std::make_shared<bool>();
  return {
      .name = "lsp",
      .help = "Serve an editor over standard input and output",
      .arguments = {{.name = "--stdio",
                     .help = "Accepted for editors that pass it",
                     .target = stdio.get()}},
      .run =
          [stdio](const Monitor& monitor) {
            // Tests would inherit SIG_IGN, but not a handler.
            std::signal(SIGPIPE, [](int) {});
            const int input = take_stream(STDIN_FILENO, open("/dev/null", O_RDONLY | O_CLOEXEC));
            const int output = take_stream(STDOUT_FILENO, STDERR_FILENO);
            return lsp::serve(input, output, monitor.stop);
          },
      .examples = {{"culprit lsp",
                    "Give this to an editor as a second language server for C and C++."}},
  };
}

const Registration registration(lsp_command);

}  // namespace
}  // namespace culprit::cli
