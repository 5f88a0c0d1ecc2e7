#include "server/lsp/features.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/support/text.h"
#include "server/lsp/wording.h"
#include "server/report/wording.h"

namespace culprit::lsp {
namespace {

namespace command = protocol::command;

protocol::Severity severity(Heat heat) {
  constexpr std::array by_heat = {protocol::Severity::warning, protocol::Severity::information,
                                  protocol::Severity::hint};
  return by_heat.at(static_cast<std::size_t>(heat));
}

std::string failure_message(const std::vector<const TestCase*>& tests) {
  return printable_lines(fmt::to_string(fmt::join(report::check_lines(tests), "\n")));
}

protocol::Command explain(const View& view, const Mark& mark, std::string title) {
  const bool extended = view.session.capabilities.extensions;
  return {
      std::move(title), extended ? command::show_explanation : command::explain, {mark.target()}};
}

protocol::Command apply_fix(const Mark& mark, const Fix& fix) {
  return {fix_title(mark, fix), command::apply_fix, {mark.target(fix)}};
}

/// Some editors indent a lens to its range, so that is the whole line's.
std::optional<protocol::Range> lens_range(const View& view, const Location& location) {
  const auto line = view.locate(SourceLine{location.file, location.range.begin.line});
  return line ? std::optional(line->range) : std::nullopt;
}

void add_suspect_lenses(const View& view, const Mark& mark,
                        std::vector<protocol::CodeLens>& lenses) {
  // A lens takes a row of the screen, which an unlikely line is not worth.
  if (mark.heat() == Heat::low) return;
  const protocol::Range range = *lens_range(view, mark.suspect.location);
  lenses.push_back({range, explain(view, mark, headline(mark))});
  const std::vector<const Fix*> fixes = view.fixes(mark);
  if (!fixes.empty() && view.session.capabilities.apply_edit) {
    lenses.push_back({range, apply_fix(mark, *fixes.front())});
  }
  if (!view.session.capabilities.extensions || !mark.suspect.explanation) return;
  if (mark.suspect.explanation->execution) {
    lenses.push_back({range, {"Debug", command::debug, {mark.target()}}});
  }
  lenses.push_back({range, {"Graph", command::show_graph, {mark.target()}}});
}

void add_function_lenses(const View& view, const TestedFile& file,
                         std::vector<protocol::CodeLens>& lenses) {
  for (const FunctionSummary* function : file.functions) {
    if (function->failing_tests == 0) continue;
    const std::optional<protocol::Range> range = lens_range(view, function->location);
    if (!range) continue;
    protocol::Command label = {
        .title = "Run by " + report::reach(function->failing_tests, function->passing_tests)};
    const auto best = std::ranges::find_if(view.marks, [&](const Mark& mark) {
      return &mark.file == &file && mark.suspect.function == function->name;
    });
    if (best != view.marks.end()) {
      label = explain(view, *best, label.title + " · " + percent(function->probability));
    }
    lenses.push_back({*range, label});
  }
}

void add_test_lenses(const View& view, const TestedFile& file,
                     std::vector<protocol::CodeLens>& lenses) {
  std::map<SourceLine, std::vector<std::string>> names;
  for (const TestCase* test : file.failing_tests) names[*test->definition].push_back(test->name);
  for (const auto& [line, tests] : names) {
    const std::optional<protocol::Location> location = view.locate(line);
    if (!location) continue;
    const protocol::Target target = {.uri = location->uri, .tests = tests};
    lenses.push_back({location->range, {"Find the culprit", command::run, {target}}});
  }
}

bool covers(const protocol::Range& range, const Mark& mark) {
  return range.start.line <= mark.line() && mark.line() <= range.end.line;
}

}  // namespace

void add_diagnostics(const View& view, DiagnosticsByUri& diagnostics) {
  for (const Mark& mark : view.marks) {
    diagnostics[mark.location.uri].push_back({
        .range = mark.location.range,
        .severity = severity(mark.heat()),
        .code = "suspect",
        .message = headline(mark) + ": " + reason(mark.suspect),
        .related_information = view.chain(mark.suspect),
    });
  }
  for (const auto& [line, tests] : report::failed_checks(view.snapshot.diagnosis())) {
    const std::optional<protocol::Location> location = view.locate(line);
    if (!location) continue;
    protocol::Diagnostic failure = {.range = location->range,
                                    .severity = protocol::Severity::error,
                                    .code = "failure",
                                    .message = failure_message(tests)};
    if (!view.marks.empty()) {
      const Mark& best = view.marks.front();
      failure.related_information.push_back({best.location, headline(best)});
    }
    diagnostics[location->uri].push_back(std::move(failure));
  }
}

std::vector<protocol::CodeLens> code_lenses(const View& view, const fs::path& path) {
  std::vector<protocol::CodeLens> lenses;
  const std::string* name = view.snapshot.name_of(path);
  if (name == nullptr || !view.session.settings.code_lens) return lenses;
  for (const Mark& mark : view.marks_in(path)) add_suspect_lenses(view, mark, lenses);
  add_function_lenses(view, *view.snapshot.file_named(*name), lenses);
  add_test_lenses(view, *view.snapshot.file_named(*name), lenses);
  return lenses;
}

std::optional<protocol::Hover> hover(const View& view, const fs::path& path,
                                     protocol::Position position) {
  for (const Mark& mark : view.marks_in(path)) {
    if (mark.line() != position.line) continue;
    const bool plain = view.session.capabilities.plain_text_hover;
    const protocol::Position end = view.session.documents.end_of_line(mark.file, mark.line());
    return protocol::Hover{
        {plain ? "plaintext" : "markdown", explanation(view, mark, report::Markdown(plain))},
        {{.line = mark.line()}, end}};
  }
  return std::nullopt;
}

std::vector<protocol::InlayHint> inlay_hints(const View& view, const fs::path& path,
                                             const protocol::Range& range) {
  std::vector<protocol::InlayHint> hints;
  if (!view.session.settings.inlay_hints) return hints;
  for (const Mark& mark : view.marks_in(path)) {
    const std::string values = values_line(mark.suspect);
    if (values.empty() || !covers(range, mark)) continue;
    hints.push_back({view.session.documents.end_of_line(mark.file, mark.line()), values});
  }
  return hints;
}

protocol::CodeActions code_actions(const View& view, const fs::path& path,
                                   const protocol::Range& range) {
  const protocol::ClientCapabilities& client = view.session.capabilities;
  protocol::CodeActions actions;
  for (const Mark& mark : view.marks_in(path)) {
    if (!covers(range, mark)) continue;
    for (const Fix* fix : view.fixes(mark)) {
      if (client.code_action_literals) {
        actions.emplace_back(protocol::CodeAction{.title = fix_title(mark, *fix),
                                                  .is_preferred = fix->verified && actions.empty(),
                                                  .edit = view.edit(*fix)});
      } else if (client.apply_edit) {
        actions.emplace_back(apply_fix(mark, *fix));
      }
    }
    const protocol::Command dismiss = {fmt::format("Not this line: rule out suspect {}", mark.rank),
                                       command::dismiss,
                                       {mark.target()}};
    if (client.code_action_literals) {
      actions.emplace_back(protocol::CodeAction{.title = dismiss.title, .command = dismiss});
    } else {
      actions.emplace_back(dismiss);
    }
  }
  return actions;
}

}  // namespace culprit::lsp
