// Section numbers are those of the OASIS standard.
#include "server/report/sarif_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "analysis/support/byte_order_mark.h"
#include "analysis/support/hash.h"
#include "analysis/support/text.h"
#include "analysis/support/words.h"
#include "protocol/text.h"
#include "protocol/uri.h"
#include "server/report/wording.h"

namespace culprit::report {
namespace {

using Json = nlohmann::ordered_json;
using protocol::Encoding;

/// Braces would be placeholders (3.11.5), and `calls[1](2)` a link (3.11.6).
Json message(std::string_view words) {
  std::string text = replace_all(replace_all(printable_utf8(words), "{", "{{"), "}", "}}");
  if (has_any(text, {"]("})) {
    for (const std::string sign : {"\\", "[", "]"}) text = replace_all(text, sign, "\\" + sign);
  }
  return {{"text", text}};
}

Json artifact(const std::string& file) {
  if (file.starts_with('/')) return {{"uri", protocol::to_uri(file)}};
  return {{"uri", protocol::to_uri_path(file)}, {"uriBaseId", "SRCROOT"}};
}

Json rule(const char* id, const char* name, const char* level, const char* brief,
          const char* full) {
  return {{"id", id},
          {"name", name},
          {"shortDescription", message(brief)},
          {"fullDescription", message(full)},
          {"help", message(full)},
          {"defaultConfiguration", {{"level", level}}}};
}

Json tool() {
  const Json rules = {
      rule("suspect", "SuspectLine", "warning", "This line may be why a test fails",
           "Culprit ranks the lines that failing tests ran by how likely each is to hold the "
           "fault. The code flow leads from the line's operands to the failure."),
      rule("failure", "FailingTest", "error", "A test fails here",
           "This is the first check that failed, or else the test itself.")};
  return {{"driver", {{"name", "Culprit"}, {"version", CULPRIT_VERSION}, {"rules", rules}}}};
}

/// Columns count UTF-16 units from 1, and a byte order mark is none (3.30.2).
Json region(protocol::Position start, protocol::Position end, std::string_view text) {
  const auto column = [&](protocol::Position at) {
    const bool counts_mark = at.line == 0 && at.character > 0 && text.starts_with(byte_order_mark);
    return at.character + (counts_mark ? 0 : 1);
  };
  return {{"startLine", start.line + 1},
          {"startColumn", column(start)},
          {"endLine", end.line + 1},
          {"endColumn", column(end)}};
}

class Log {
 public:
  Log(const Diagnosis& diagnosis, const Sources& sources)
      : diagnosis_(diagnosis), sources_(sources) {}

  Json run(std::size_t top) const {
    Json results = Json::array();
    for (const Suspect* suspect : shown_suspects(diagnosis_, top))
      results.push_back(result(*suspect));
    for (const auto& [line, tests] : failed_checks(diagnosis_))
      results.push_back(result(line, tests));
    return {
        {"tool", tool()},
        {"invocations", Json::array({invocation()})},
        {"originalUriBaseIds", {{"SRCROOT", {{"description", message("The project's folder.")}}}}},
        {"columnKind", "utf16CodeUnits"},
        {"results", results}};
  }

 private:
  Json invocation() const {
    Json said = Json::array();
    const auto add = [&](const char* level, const std::vector<std::string>& sentences) {
      for (const std::string& text : sentences)
        said.push_back({{"level", level}, {"message", message(text)}});
    };
    add("note", {verdicts(diagnosis_)});
    add("warning", warnings(diagnosis_));
    add("note", remarks(diagnosis_));
    return {{"executionSuccessful", true}, {"toolExecutionNotifications", said}};
  }

  Json location(const Location& place) const {
    Json physical = {{"artifactLocation", artifact(place.file)}};
    const auto [begin, end] = place.range;
    const auto source = sources_.find(place.file);
    if (source != sources_.end() && begin.column > 0 && end.column > 0 && begin < end) {
      const auto position = [&](Position at) {
        return protocol::Position{
            at.line - 1, protocol::to_character(line_of(source->second, at.line), at.column - 1,
                                                Encoding::utf16)};
      };
      physical["region"] = region(position(begin), position(end), source->second);
    } else if (begin.line > 0) {
      physical["region"] = {{"startLine", begin.line}};
    }
    return {{"physicalLocation", physical}};
  }

  /// Null if its text is not at hand, or if it inserts bytes that a log, being UTF-8, cannot hold.
  Json fix(const Fix& offered) const {
    const auto source = sources_.find(offered.file);
    if (source == sources_.end() || content_hash(source->second) != offered.file_hash ||
        !std::ranges::all_of(offered.edits, protocol::is_utf8, &Edit::text)) {
      return nullptr;
    }
    const std::string& text = source->second;
    Json replacements = Json::array();
    for (const Edit& edit : offered.edits) {
      replacements.push_back(
          {{"deletedRegion",
            region(to_position(text, edit.offset, Encoding::utf16),
                   to_position(text, edit.offset + edit.length, Encoding::utf16), text)},
           {"insertedContent", {{"text", edit.text}}}});
    }
    const Json change = {{"artifactLocation", artifact(offered.file)},
                         {"replacements", replacements}};
    return {{"description", message(fix_title(diagnosis_, offered))},
            {"artifactChanges", Json::array({change})},
            {"properties", {{"verified", offered.verified}}}};
  }

  Json result(const Suspect& suspect) const {
    std::string text = headline(diagnosis_, suspect) + ": " + paragraph(suspect);
    // Few viewers show a result's fixes.
    if (!suspect.fixes.empty()) {
      text += fmt::format(" {} ({})", fix_title(diagnosis_, suspect.fixes.front()), not_proof);
    }
    Json here = location(suspect.location);
    here["logicalLocations"].push_back(
        {{"fullyQualifiedName", suspect.function}, {"kind", "function"}});
    Json found = {{"ruleId", "suspect"},
                  {"level", heat_of(diagnosis_, suspect) == Heat::high ? "warning" : "note"},
                  {"rank", std::clamp(100 * suspect.probability, 0.0, 100.0)},
                  {"message", message(text)},
                  {"locations", Json::array({here})}};
    for (const ChainStep& step : way_to_failure(suspect)) {
      Json stop = location(step.location);
      stop["message"] = message(step.message);
      found["codeFlows"][0]["threadFlows"][0]["locations"].push_back({{"location", stop}});
    }
    for (const Fix& offered : suspect.fixes) {
      if (Json written = fix(offered); !written.is_null())
        found["fixes"].push_back(std::move(written));
    }
    return found;
  }

  Json result(const SourceLine& line, const std::vector<const TestCase*>& tests) const {
    const std::string text = fmt::to_string(fmt::join(check_lines(tests), " "));
    return {{"ruleId", "failure"},
            {"level", "error"},
            {"message", message(text)},
            {"locations", Json::array({location({line.file, {.begin = {.line = line.line}}})})}};
  }

  const Diagnosis& diagnosis_;
  const Sources& sources_;
};

}  // namespace

std::string sarif_report(const Diagnosis& diagnosis, std::size_t top, const Sources& sources) {
  const Json log = {{"$schema",
                     "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                     "sarif-schema-2.1.0.json"},
                    {"version", "2.1.0"},
                    {"runs", Json::array({Log(diagnosis, sources).run(top)})}};
  return log.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace culprit::report
