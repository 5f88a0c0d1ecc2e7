#include "server/cli/output.h"

#include <algorithm>

#include "analysis/diagnosis/diagnosis_json.h"
#include "analysis/pipeline/pipeline.h"
#include "server/cli/terminal.h"

namespace culprit::cli {
namespace {

constexpr std::size_t suspects_that_people_read = 5;

}  // namespace

Argument method_argument(std::string& method) {
  return {"--method",
          "How to rank (default: fused)",
          &method,
          {method_names.begin(), method_names.end()}};
}

std::vector<Argument> OutputOptions::arguments() {
  return {
      {.name = "DIR", .help = "The project (default: this folder)", .target = &folder},
      {.name = "--format", .help = "Default: text", .target = &format, .choices = {"text", "json"}},
      {.name = "--output", .help = "Write the result to this file", .target = &file},
      {.name = "--top",
       .help = "How many suspects to show (default: 5 in text, all in JSON)",
       .target = &top},
      method_argument(method),
      {.name = "--focus",
       .help = "Explain this failing test, and leave other failures aside",
       .target = &focus}};
}

DiagnosisOptions OutputOptions::diagnosis_options() const {
  DiagnosisOptions options{.method = parse_method(method), .focus = focus};
  options.explained = std::max<std::size_t>(options.explained, top);
  return options;
}

int OutputOptions::show(const Diagnosis& diagnosis) const {
  for (const std::string& name : focus) {
    if (std::ranges::find(diagnosis.tests, name, &TestCase::name) == diagnosis.tests.end()) {
      throw Error("there is no test named " + name,
                  "`culprit report --format json` lists the tests.");
    }
  }
  if (format == "json") {
    deliver(to_json_text(diagnosis, top == 0 ? SIZE_MAX : top), file);
  } else {
    deliver(text_report(diagnosis, top == 0 ? suspects_that_people_read : top,
                        file.empty() ? style_of_output() : TextStyle()),
            file);
  }
  return std::ranges::any_of(diagnosis.tests, is_failure, &TestCase::verdict) ? exit_tests_fail
                                                                              : exit_success;
}

void throw_no_run(const Project& project) {
  throw Error("there has been no run of " + project.root.string(),
              "Run `culprit run` there first.");
}

Diagnosis require_diagnosis(const Project& project, const DiagnosisOptions& options) {
  std::optional<Diagnosis> diagnosis = latest_diagnosis(project, options);
  if (!diagnosis) throw_no_run(project);
  return std::move(*diagnosis);
}

}  // namespace culprit::cli
