// culprit import FILE...
#include <memory>

#include "analysis/pipeline/exchange.h"
#include "server/cli/command.h"

namespace culprit::cli {
namespace {

const Registration registration([] {
  const auto files = std::make_shared<std::vector<std::string>>();
  return Subcommand{
      .name = "import",
      .help = "Merge bundles from other machines or shards into the results",
      .arguments = {{.name = "FILE", .help = "A bundle", .target = files.get(), .required = true}},
      .run =
          [files](const Monitor& monitor) {
            const Tally tally =
                import_bundles(enclosing_project("."), {files->begin(), files->end()}, monitor);
            monitor.note("Imported. The results now hold " + to_string(tally) + "." +
                         (tally.failing > 0 ? " `culprit report` shows the suspects." : ""));
            return exit_success;
          },
      .examples = {{"culprit import shard-*.culprit",
                    "Merge all shards, for `culprit report` and the editors."}}};
});

}  // namespace
}  // namespace culprit::cli
