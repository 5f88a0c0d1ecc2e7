// culprit report: the latest diagnosis again.
#include <memory>

#include "server/cli/output.h"

namespace culprit::cli {
namespace {

const Registration registration([] {
  const auto options = std::make_shared<OutputOptions>();
  return Subcommand{"report", "Show the latest diagnosis, without running anything",
                    options->arguments(), nullptr, [options](const Monitor&) {
                      return options->show(require_diagnosis(open_project(options->folder),
                                                             options->diagnosis_options()));
                    }};
});

}  // namespace
}  // namespace culprit::cli
