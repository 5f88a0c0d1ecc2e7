// culprit explain: all that is known about one line.
#include <memory>

#include "server/cli/output.h"
#include "server/cli/target.h"
#include "server/cli/terminal.h"

namespace culprit::cli {
namespace {

struct Options {
  std::string line;
  std::string method = "fused";
};

int explain(const Options& options) {
  const Target target = find_line(options.line);
  const Diagnosis diagnosis = diagnosis_explaining(target, parse_method(options.method));
  RankingOptions ranking = {.method = options.method};
  if (enclosing_project(".").root != target.project.root) ranking.folder = target.project.root;
  deliver(report::text_explanation(diagnosis, suspect_at(diagnosis, target.line),
                                   ranking.text_style(target.project)));
  return exit_success;
}

const Registration registration([] {
  const auto options = std::make_shared<Options>();
  return Subcommand{
      "explain",
      "Explain a line in full",
      {{.name = "LINE", .help = "As FILE:LINE", .target = &options->line, .required = true},
       method_argument(options->method)},
      nullptr,
      [options](const Monitor&) { return explain(*options); },
      {{"culprit explain src/ring.cpp:18",
        "Show what the line did in the failing test, beside what it does in passing ones."}}};
});

}  // namespace
}  // namespace culprit::cli
