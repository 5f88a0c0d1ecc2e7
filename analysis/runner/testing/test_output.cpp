#include "analysis/runner/testing/test_output.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "analysis/runner/testing/pattern.h"
#include "analysis/support/scanning.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

constexpr std::size_t longest_stretch = 4 << 20;
constexpr std::size_t longest_message = 2000;
constexpr std::size_t longest_summary = 200;
constexpr std::size_t npos = std::string_view::npos;

/// One huge value would otherwise crowd out the rest of a message.
std::string with_short_lines(std::string_view text) {
  constexpr std::size_t longest_line = 400;
  std::string shortened;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    shortened += fmt::format("{}{}\n", line.substr(0, longest_line),
                             line.size() > longest_line ? "..." : "");
  }
  return shortened;
}

std::string without_colours(std::string_view text) {
  static const Pattern colour(R"(\x1b\[[0-9;]*[mK])");
  std::string plain;
  const char* from = text.data();
  for (const std::string_view code : colour.all_in(text)) {
    plain.append(from, code.data());
    from = code.data() + code.size();
  }
  return plain.append(from, text.data() + text.size());
}

std::size_t to_number(std::string_view digits) {
  std::size_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

std::optional<std::size_t> failures_in_summary(std::string_view coloured) {
  if (coloured.size() > longest_summary || coloured.find_first_of("0123456789") == npos) return {};
  static const Pattern number_first(
      R"((?i)(?<!test )(?<!case )(?<!example )(?<![\w#.:=/-])(?<!: )(\d+) (?:tests? |cases? |checks? )?)"
      R"((?:failed|failures?|failing|errored|errors?)\b(?!\s*[:=]\s*\d)|)"
      R"(: (\d+) (?:tests? )?(?:failed|failures?)\b(?!\s*[:=]\s*\d))");
  static const Pattern number_last(
      R"((?i)\b(?:fail(?:ed|ures?|s)?|errors?)\s*[:=]?\s*(\d+)(?![\w.:-]))");
  static const Pattern of_several(
      R"((?i)pass|total|out of|\btests\b|\bcases\b|\bchecks\b|\bok\b|^# |^\W*\d+ \w+\W*$|^\W*failures\W+\d+\W*$)");
  const std::string line = without_colours(coloured);
  std::vector<std::string_view> counts = number_first.all_in(line);
  if (counts.empty()) counts = number_last.all_in(line);
  if (counts.empty() || !of_several.found_in(line)) return {};
  std::size_t total = 0;
  for (const std::string_view count : counts) total += to_number(count);
  return total;
}

}  // namespace

std::string_view output_between(std::string_view output, std::uint64_t begin, std::uint64_t end) {
  end = std::min<std::uint64_t>(end, output.size());
  begin =
      std::clamp<std::uint64_t>(begin, end - std::min<std::uint64_t>(end, longest_stretch), end);
  return output.substr(begin, end - begin);
}

std::string_view before_summary(std::string_view output) {
  for (std::string_view rest = output; !rest.empty();) {
    const std::string_view line = take_line(rest);
    if (failures_in_summary(line)) return output.substr(0, line.data() - output.data());
  }
  return output;
}

std::vector<std::size_t> summed_up_failures(std::string_view output) {
  std::vector<std::size_t> counts;
  while (!output.empty()) {
    if (const auto count = failures_in_summary(take_line(output))) counts.push_back(*count);
  }
  return counts;
}

bool sounds_like_failure(std::string_view output) {
  static const Pattern words(
      R"((?i)(?<![\w/.-])(?:fail|failed|failure|errored|mismatch|not ok)(?![\w/-]|\.\w)|)"
      R"(^@@ -\d|^\d+(?:,\d+)?[acd]\d+(?:,\d+)?$|\[TIMEOUT\]|\*\*\*(?:Exception|Timeout))");
  return words.found_in(without_colours(output));
}

bool has_sanitizer_report(std::string_view output) {
  static const Pattern report(R"(^SUMMARY: \w+Sanitizer)");
  return report.found_in(output);
}

std::string_view report_on(std::string_view output, const std::string& file, std::uint32_t line) {
  const std::string name = fs::path(file).filename();
  const std::string place = fmt::format("{}:{}", name, line);
  std::size_t at = output.find(place);
  while (at != npos && at + place.size() < output.size() &&
         std::isdigit(static_cast<unsigned char>(output[at + place.size()])) != 0) {
    at = output.find(place, at + 1);
  }
  if (at == npos) return {};
  const std::string_view report = output.substr(output.rfind('\n', at) + 1, longest_message);
  const std::size_t next_report = report.find(name + ":", report.find('\n'));
  return next_report == npos ? report : report.substr(0, report.rfind('\n', next_report));
}

std::optional<SourceLine> SourcePaths::locate(const std::string& file, std::int64_t line) const {
  if (file.empty() || line <= 0) return {};
  const auto found = [&](const fs::path& path) -> std::optional<SourceLine> {
    std::error_code ignored;
    if (path.empty() || *path.begin() == ".." ||
        !fs::is_regular_file(project_.root / path, ignored)) {
      return {};
    }
    return SourceLine{path, static_cast<std::uint32_t>(line)};
  };
  const fs::path path = fs::path(relative(file)).lexically_normal();
  if (path.is_absolute()) return {};
  // A relative path starts from a folder that only the compiler knew.
  for (auto first = path.begin(); first != path.end(); ++first) {
    fs::path tail;
    for (auto part = first; part != path.end(); ++part) tail /= *part;
    if (auto place = found(tail)) return place;
  }
  std::error_code error;
  for (fs::directory_iterator folder(project_.root, error);
       !error && folder != fs::directory_iterator(); folder.increment(error)) {
    if (auto place = found((folder->path().filename() / path).lexically_normal())) return place;
  }
  return {};
}

std::optional<SourceLine> SourcePaths::find_in(std::string_view text) const {
  static const Pattern place(R"((?<![^\s:('"\[])[^\s:()'"\[]+\.(?:c|cc|cpp|cxx|h|hh|hpp)[:(]\d+)");
  for (const std::string_view match : place.all_in(text)) {
    const std::size_t split = match.find_last_of(":(");
    const auto line = static_cast<std::int64_t>(to_number(match.substr(split + 1)));
    if (auto found = locate(std::string(match.substr(0, split)), line)) return found;
  }
  return {};
}

std::string SourcePaths::relative(std::string text) const {
  for (const fs::path& folder : {project_.copy(), project_.state, project_.root}) {
    if (folder.has_relative_path()) text = replace_all(text, folder.string() + "/", "");
  }
  return text;
}

std::string SourcePaths::message(std::string_view output) const {
  constexpr std::size_t looked_at = 8 * longest_message;
  const auto tidy = [&](std::string_view part) {
    return with_short_lines(relative(without_colours(part)));
  };
  std::string text = tidy(output.substr(0, looked_at));
  if (text.size() > longest_message || output.size() > looked_at) {
    std::string end = tidy(output.substr(output.size() - std::min(output.size(), looked_at)));
    end.erase(0, end.size() - std::min(end.size(), longest_message / 2));
    text.resize(
        std::min({text.size(), longest_message / 2, text.rfind('\n', longest_message / 2)}));
    text += "\n...\n" + end.substr(end.find('\n') + 1);
  }
  std::erase(text, '\0');
  text.erase(text.find_last_not_of(" \r\n") + 1);
  return text.erase(0, text.find_first_not_of(" \r\n"));
}

}  // namespace culprit
