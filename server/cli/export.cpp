// culprit export FILE
#include <memory>

#include "analysis/pipeline/exchange.h"
#include "server/cli/command.h"

namespace culprit::cli {
namespace {

const Registration registration([] {
  const auto file = std::make_shared<std::string>();
  return Subcommand{
      .name = "export",
      .help = "Write the latest results to a bundle, for `culprit import` elsewhere",
      .arguments = {{.name = "FILE", .help = "The bundle", .target = file.get(), .required = true}},
      .run =
          [file](const Monitor& monitor) {
            const Tally tally = export_bundle(enclosing_project("."), *file, monitor);
            monitor.note("Exported " + to_string(tally) + " to " + *file + ".");
            return exit_success;
          },
      .examples = {
          {"culprit export shard-1.culprit", "Keep this job's results for the job that reports."}}};
});

}  // namespace
}  // namespace culprit::cli
