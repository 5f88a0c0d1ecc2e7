// culprit report: the latest diagnosis again.
#include <memory>

#include "server/cli/output.h"

namespace culprit::cli {
namespace {

const Registration registration([] {
  const auto options = std::make_shared<OutputOptions>();
  return Subcommand{"report",
                    "Show the latest diagnosis, without running anything",
                    options->arguments(),
                    nullptr,
                    [options](const Monitor&) {
                      return options->show(require_diagnosis(open_project(options->folder),
                                                             options->diagnosis_options()));
                    },
                    {{"culprit report --top 20", "Show more suspects."},
                     {"culprit report --format html --output culprit.html",
                      "Write one page with the annotated source, to open in a browser."},
                     {"culprit report --format sarif --output culprit.sarif",
                      "Write the suspects for a code scanning service."}}};
});

}  // namespace
}  // namespace culprit::cli
