// culprit clean [DIR]
#include <memory>

#include "analysis/pipeline/exchange.h"
#include "server/cli/command.h"

namespace culprit::cli {
namespace {

const Registration registration([] {
  const auto folder = std::make_shared<std::string>();
  return Subcommand{
      .name = "clean",
      .help = "Remove the project's private copy, build and stored results",
      .arguments = {{.name = "DIR",
                     .help = "The project; by default, the one around this folder",
                     .target = folder.get()}},
      .run =
          [folder](const Monitor& monitor) {
            const Project project =
                folder->empty() ? enclosing_project(".") : open_project(*folder);
            monitor.note(clean_project(project, monitor)
                             ? "Removed " + project.state.string() + "."
                             : "Culprit keeps nothing for " + project.root.string() + ".");
            return exit_success;
          },
      .examples = {{"culprit clean", "Make the next run start from nothing."}}};
});

}  // namespace
}  // namespace culprit::cli
