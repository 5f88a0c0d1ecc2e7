#include "analysis/diagnosis/fixes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/support/hash.h"
#include "analysis/support/text.h"

namespace culprit {
namespace {

using Lines = std::vector<std::string_view>;

/// Each with its line end.
Lines lines_in(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

/// A fix is small, so one hunk holds all of it.
struct Hunk {
  Hunk(std::string_view old_text, std::string_view new_text)
      : before(lines_in(old_text)), after(lines_in(new_text)) {
    first = std::ranges::mismatch(before, after).in1 - before.begin();
    while (first + rest < std::min(before.size(), after.size()) &&
           before[before.size() - 1 - rest] == after[after.size() - 1 - rest]) {
      ++rest;
    }
  }

  std::span<const std::string_view> changed(const Lines& lines) const {
    return std::span(lines).subspan(first, lines.size() - first - rest);
  }

  Lines before;
  Lines after;
  std::size_t first = 0;  ///< How many lines are the same at the start,
  std::size_t rest = 0;   ///< and at the end.
};

/// As git writes it, so that `patch` takes any name.
std::string diff_name(std::string_view side, const std::string& file) {
  std::string name = fmt::format("{}/{}", side, file);
  const auto is_plain = [](unsigned char c) { return c > ' ' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(name, is_plain)) return name;
  std::string quoted;
  for (const char c : name) {
    quoted += is_plain(c) || c == ' ' ? std::string(1, c) : fmt::format("\\{:03o}", c);
  }
  return '"' + quoted + '"';
}

std::string unified_diff(const std::string& file, const Hunk& hunk) {
  constexpr std::size_t context = 3;
  const std::size_t lead = std::min(context, hunk.first);
  const std::size_t trail = std::min(context, hunk.rest);
  std::string diff = fmt::format("--- {0}\n+++ {1}\n@@ -{2},{3} +{2},{4} @@\n",
                                 diff_name("a", file), diff_name("b", file), hunk.first - lead + 1,
                                 lead + hunk.changed(hunk.before).size() + trail,
                                 lead + hunk.changed(hunk.after).size() + trail);
  const auto add = [&](char mark, std::span<const std::string_view> lines) {
    for (const std::string_view line : lines) {
      diff += mark + std::string(line);
      if (!line.ends_with('\n')) diff += "\n\\ No newline at end of file\n";
    }
  };
  add(' ', std::span(hunk.before).subspan(hunk.first - lead, lead));
  add('-', hunk.changed(hunk.before));
  add('+', hunk.changed(hunk.after));
  add(' ', std::span(hunk.before).last(hunk.rest).first(trail));
  return diff;
}

std::string on_one_line(std::span<const std::string_view> lines) {
  std::string text;
  for (const std::string_view line : lines) {
    text += (text.empty() ? "" : " ") + std::string(trimmed(line_of(line, 1)));
  }
  return text;
}

std::string summary_of(const Change& change, const Hunk& hunk) {
  const std::string before = on_one_line(hunk.changed(hunk.before));
  const std::string after = on_one_line(hunk.changed(hunk.after));
  if (change.kind == ChangeKind::moved) return "move " + change.from;
  if (change.kind == ChangeKind::deleted)
    return "delete " + (change.from.empty() ? before : change.from);
  // The hunk may start within new lines that begin as the old ones do.
  return before.empty() ? "add " + on_one_line(lines_in(change.edits.front().text)) : after;
}

Fix fix_of(const Cure& cure, const std::string& text, const std::vector<TestCase>& tests) {
  const Change& change = cure.change;
  const std::string edited = with_edits(text, change.edits);
  const Hunk hunk(text, edited);
  Fix fix{.file = change.line.file,
          .file_hash = content_hash(text),
          .edits = change.edits,
          .summary = summary_of(change, hunk),
          .diff = unified_diff(change.line.file, hunk),
          .verified = cure.standing == Cure::Standing::verified};
  const std::set<std::string_view> cured(cure.cured.begin(), cure.cured.end());
  for (const TestCase& test : tests) {
    if (is_failure(test.verdict) && !cured.contains(test.name)) {
      fix.still_failing.push_back(test.name);
    }
  }
  return fix;
}

}  // namespace

void add_fixes(Diagnosis& diagnosis, const Findings& findings, const ReadSource& read_source) {
  std::set<SourceLine> suspected;
  for (const Suspect& suspect : diagnosis.suspects)
    suspected.insert({suspect.location.file, suspect.line()});
  std::multimap<SourceLine, const Cure*> fixes;
  for (const Cure::Standing standing : {Cure::Standing::verified, Cure::Standing::unverified}) {
    for (const Cure& cure : findings.cures) {
      if (cure.standing != standing) continue;
      const auto defined = definition_line(cure.change, read_source);
      fixes.emplace(defined && suspected.contains(*defined) ? *defined : cure.change.line, &cure);
    }
  }
  std::uint32_t number = 0;
  for (Suspect& suspect : diagnosis.suspects) {
    const auto [first, last] = fixes.equal_range({suspect.location.file, suspect.line()});
    const std::string text = first != last ? read_source(suspect.location.file) : "";
    for (auto entry = first; entry != last; ++entry) {
      const Edit& end = entry->second->change.edits.back();
      if (end.offset + end.length > text.size()) continue;
      suspect.fixes.push_back(fix_of(*entry->second, text, diagnosis.tests));
      suspect.fixes.back().number = ++number;
    }
  }
}

}  // namespace culprit
