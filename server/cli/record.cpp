// culprit record [--name NAME] -- COMMAND
#include <fmt/format.h>

#include <memory>

#include "analysis/pipeline/exchange.h"
#include "server/cli/command.h"

namespace culprit::cli {
namespace {

struct Options {
  std::string name;
  std::vector<std::string> command;
};

int record(const Options& options, const Monitor& monitor) {
  int status = exit_success;
  try {
    const Tally tally =
        record_command(enclosing_project("."), options.name, options.command, monitor, status);
    monitor.note(fmt::format("Recorded {}.{}", to_string(tally),
                             tally.failing > 0 ? " `culprit report` shows the suspects." : ""));
  } catch (const Error& error) {
    monitor.throw_if_cancelled();
    if (status == exit_success) throw;
    // The command's own failure is what a script needs to see.
    monitor.note(fmt::format("culprit: {}. {}", error.what(), error.remedy()));
  }
  return status;
}

const Registration registration([] {
  const auto options = std::make_shared<Options>();
  return Subcommand{
      .name = "record",
      .help = "Run a command after --, built with culprit-cc, and keep the traces of its tests",
      .arguments = {{.name = "--name",
                     .help = "What to call the command in the results",
                     .target = &options->name}},
      .trailing = &options->command,
      .run = [options](const Monitor& monitor) { return record(*options, monitor); },
      .examples = {{"culprit record -- ctest --test-dir build",
                    "Run a suite your own way, for `culprit report` to diagnose."},
                   {"culprit record --name smoke -- ./smoke.sh", "Record a script as one test."}}};
});

}  // namespace
}  // namespace culprit::cli
