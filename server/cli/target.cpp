#include "server/cli/target.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/support/scanning.h"
#include "server/cli/output.h"

namespace culprit::cli {

Target find_file(const fs::path& path) {
  if (!fs::is_regular_file(path))
    throw Error("there is no file " + path.lexically_normal().string());
  const fs::path real = fs::canonical(path);
  Project project = enclosing_project(real);
  std::string relative = real.lexically_relative(project.root);
  return {std::move(project), {std::move(relative), 0}};
}

Target find_line(const std::string& text, const fs::path& folder) {
  std::string_view path = text;
  std::optional<std::uint32_t> line = take_last_number(path);
  if (!line)
    throw Error(fmt::format("'{}' is not FILE:LINE", text), "For example: src/ring.cpp:18");
  if (!fs::exists(folder / path)) line = take_last_number(path).value_or(*line);
  Target target = find_file(folder / path);
  target.line.line = *line;
  return target;
}

const Suspect& suspect_at(const Diagnosis& diagnosis, const SourceLine& line) {
  const Suspect* nearest = nullptr;
  for (const Suspect& suspect : diagnosis.suspects) {
    const bool holds = suspect.location.file == line.file && suspect.line() <= line.line &&
                       line.line <= suspect.location.range.end.line;
    if (holds && (nearest == nullptr || suspect.line() > nearest->line())) nearest = &suspect;
  }
  if (nearest != nullptr) return *nearest;
  if (!std::ranges::any_of(diagnosis.tests, is_failure, &TestCase::verdict)) {
    throw Error("no test failed in the latest run, so no line is a suspect");
  }
  throw Error(fmt::format("{}:{} is not a suspect", line.file, line.line),
              "Suspects are the statements of product code that a failing test ran. "
              "`culprit doctor` shows which files are product code.");
}

Diagnosis diagnosis_explaining(const Target& target, DiagnosisOptions options) {
  Diagnosis diagnosis = require_diagnosis(target.project, options);
  const Suspect& suspect = suspect_at(diagnosis, target.line);
  if (suspect.explanation) return diagnosis;
  options.also_explain = SourceLine{target.line.file, suspect.line()};
  return require_diagnosis(target.project, options);
}

}  // namespace culprit::cli
