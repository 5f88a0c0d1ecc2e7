// culprit report: the latest diagnosis again.
#include <memory>

#include "server/cli/output.h"

namespace culprit::cli {
namespace {

const Registration registration([] {
  const auto options = std::make_shared<OutputOptions>();
  return Subcommand{
      "report",
      "Show the latest diagnosis, without running anything",
      options->arguments(),
      nullptr,
      [options](const Monitor& monitor) {
        const Project project = options->ranking.project();
        return options->show(project, require_diagnosis(project, options->diagnosis_options()),
                             monitor);
      },
      {{"culprit report --top 20", "Show more suspects."},
       {"culprit report --output culprit.html",
        "Write one page with the annotated source, to open in a browser."},
       {"culprit report --format sarif", "Print the suspects for a code scanning service."}}};
});

}  // namespace
}  // namespace culprit::cli
