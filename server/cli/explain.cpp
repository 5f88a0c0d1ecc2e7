// culprit explain: all that is known about one line.
#include <memory>

#include "server/cli/output.h"
#include "server/cli/target.h"
#include "server/cli/terminal.h"

namespace culprit::cli {
namespace {

struct Options {
  std::string line;
  RankingOptions ranking;
};

int explain(Options& options) {
  const Target target = find_line(options.line);
  const Diagnosis diagnosis = diagnosis_explaining(target, options.ranking.diagnosis_options());
  options.ranking.check_focus(diagnosis);
  // The command for a fix must name the project, unless that is the one around this folder.
  if (options.ranking.project().root != target.project.root)
    options.ranking.folder = target.project.root;
  deliver(report::text_explanation(diagnosis, suspect_at(diagnosis, target.line),
                                   options.ranking.text_style(target.project)));
  return exit_success;
}

const Registration registration([] {
  const auto options = std::make_shared<Options>();
  std::vector<Argument> arguments = options->ranking.arguments();
  arguments.front() = {
      .name = "LINE", .help = "As FILE:LINE", .target = &options->line, .required = true};
  return Subcommand{
      .name = "explain",
      .help = "Explain a line in full",
      .arguments = arguments,
      .run = [options](const Monitor&) { return explain(*options); },
      .examples = {
          {"culprit explain src/ring.cpp:18",
           "Show what the line did in the failing test, beside what it does in passing ones."}}};
});

}  // namespace
}  // namespace culprit::cli
