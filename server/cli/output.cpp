#include "server/cli/output.h"

#include <algorithm>

#include "analysis/diagnosis/diagnosis_json.h"
#include "analysis/pipeline/pipeline.h"
#include "server/cli/terminal.h"
#include "server/report/graph_view.h"
#include "server/report/html_report.h"
#include "server/report/markdown_report.h"
#include "server/report/sarif_report.h"

namespace culprit::cli {
namespace {

/// Each costs a run of Graphviz and about 30 kB.
constexpr std::size_t most_pictures = 20;

/// A page without pictures is better than none.
report::Pictures pictures_of(const std::vector<const Suspect*>& suspects, const Project& project,
                             const report::Sources& sources, const Monitor& monitor) try {
  std::set<SourceLine> lines;
  for (const Suspect* suspect : suspects) {
    if (lines.size() < most_pictures) lines.insert({suspect->location.file, suspect->line()});
  }
  const auto knowledge = lines.empty() ? nullptr : latest_knowledge(project);
  return knowledge ? report::dependence_pictures(*knowledge, sources, lines) : report::Pictures();
} catch (const Error& error) {
  monitor.note(std::string("The report has no pictures. ") + error.what() + "\n" + error.remedy());
  return {};
}

}  // namespace

std::string chosen_format(const std::string& format, const fs::path& file) {
  if (!format.empty() || !file.has_extension()) return format;
  return file.extension() == ".md" ? "markdown" : file.extension().string().substr(1);
}

std::vector<Argument> RankingOptions::arguments() {
  return {{.name = "DIR", .help = "The project (default: this folder)", .target = &folder},
          {.name = "--method",
           .help = "How to rank (default: fused)",
           .target = &method,
           .choices = {method_names.begin(), method_names.end()}},
          {.name = "--model",
           .help = "Rank with this model, made by `culprit train`",
           .target = &model},
          {.name = "--focus",
           .help = "Explain this failing test, and leave other failures aside",
           .target = &focus}};
}

Project RankingOptions::project() const {
  return folder.empty() ? enclosing_project(".") : open_project(folder);
}

DiagnosisOptions RankingOptions::diagnosis_options() const {
  return {.method = parse_method(method),
          .model = model.empty() ? "" : fs::absolute(model).string(),
          .focus = focus};
}

void RankingOptions::check_focus(const Diagnosis& diagnosis) const {
  for (const std::string& name : focus) {
    if (std::ranges::find(diagnosis.tests, name, &TestCase::name) == diagnosis.tests.end()) {
      throw Error("there is no test named " + name,
                  "`culprit report --format json` lists the tests.");
    }
  }
}

report::TextStyle RankingOptions::text_style(const Project& project,
                                             const std::string& file) const {
  report::TextStyle style = file.empty() ? style_of_output() : report::TextStyle();
  style.root = project.root;
  if (!folder.empty()) style.fix_command += " " + shell_word(folder);
  if (method != RankingOptions().method) style.fix_command += " --method " + method;
  if (!model.empty()) style.fix_command += " --model " + shell_word(model);
  for (const std::string& name : focus) style.fix_command += " --focus " + shell_word(name);
  return style;
}

std::vector<Argument> OutputOptions::arguments() {
  std::vector<Argument> all = ranking.arguments();
  all.insert(all.begin() + 1,
             {{.name = "--format",
               .help = "Default: by the ending of --output, or else text",
               .target = &format,
               .choices = {"text", "json", "sarif", "markdown", "html"}},
              {.name = "--output", .help = "Write the result to this file", .target = &file},
              {.name = "--top",
               .help = "How many suspects to show (default: 5 for each cause, and all in JSON)",
               .target = &top}});
  return all;
}

DiagnosisOptions OutputOptions::diagnosis_options() const {
  DiagnosisOptions options = ranking.diagnosis_options();
  options.explained = std::max<std::size_t>(options.explained, top);
  return options;
}

int OutputOptions::show(const Project& project, const Diagnosis& diagnosis,
                        const Monitor& monitor) const {
  ranking.check_focus(diagnosis);
  const std::string chosen = chosen_format(format, file);
  const std::size_t shown = top == 0 ? report::usual_top : top;
  if (chosen == "json") {
    deliver(to_json_text(diagnosis, top == 0 ? SIZE_MAX : top), file);
  } else if (chosen == "sarif") {
    deliver(report::sarif_report(diagnosis, shown, tested_sources(project)), file);
  } else if (chosen == "markdown") {
    deliver(report::markdown_report(diagnosis, shown), file);
  } else if (chosen == "html") {
    const report::Sources sources = tested_sources(project);
    const report::Pictures pictures =
        pictures_of(report::shown_suspects(diagnosis, shown), project, sources, monitor);
    deliver(report::html_report(diagnosis, shown, sources, pictures), file);
  } else {
    deliver(report::text_report(diagnosis, shown, ranking.text_style(project, file)), file);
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
