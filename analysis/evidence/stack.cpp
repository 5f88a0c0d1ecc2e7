// Where a failing test stopped, and the lines that its report names.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/evidence/kinds.h"
#include "analysis/support/files.h"
#include "analysis/support/scanning.h"

namespace culprit {
namespace {

std::string what_happened(const Course& course) {
  if (course.is_exception) return "threw an exception";
  return course.failure->end == Failure::End::hung ? "was still running" : "crashed";
}

void add_frames(const Inquiry& inquiry, const Course& course, SignalTable& table) {
  const double share = 1 / static_cast<double>(inquiry.courses.size());
  DenseTable<double> routines;
  DenseTable<std::uint8_t> seen;
  double depth = 0;
  for (const VertexId frame : course.stack) {
    const LineId line = inquiry.line_of(frame);
    if (std::exchange(seen[line], 1) != 0) continue;
    const Signal signal = depth == 0 ? Signal::stopped_here : Signal::on_stack;
    table.add(line, signal, share / std::max(depth, 1.0));
    table.say(line, signal, [&inquiry, &course, frame] {
      const std::string where =
          frame == course.stack.front()
              ? "here"
              : "within this call, at " + inquiry.place(course.stack.front(), frame);
      return fmt::format("{} {} {}.", course.failure->name, what_happened(course), where);
    });
    double& nearness = routines[inquiry.decoder.vertices[frame].routine];
    nearness = std::max(nearness, 1 / ++depth);
  }
  seen = {};
  for (const VertexId id : course.vertices) {
    const Vertex& vertex = inquiry.decoder.vertices[id];
    if (std::exchange(seen[vertex.line], 1) == 0) {
      table.add(vertex.line, Signal::function_on_stack, share * routines.get(vertex.routine));
    }
  }
}

/// A check that is missing would have stood shortly before the line that stopped.
void add_lines_before(const Inquiry& inquiry, const Course& course, SignalTable& table) {
  constexpr std::size_t frames = 4;
  for (std::size_t depth = 0; depth < std::min(frames, course.stack.size()); ++depth) {
    const LineId frame = inquiry.line_of(course.stack[depth]);
    for (const std::vector<LineId>& lines : inquiry.functions) {
      const auto at = std::ranges::find(lines, frame);
      for (auto line = lines.begin(); at != lines.end() && line != at; ++line) {
        table.raise(*line, Signal::before_frame, 1 / std::sqrt((at - line) * (depth + 1)));
      }
    }
  }
}

/// Sanitizers and assertions give places as FILE:LINE, with whatever folder they were built in.
bool names_line(std::string_view message, const SourceLine& line) {
  const std::string place =
      fmt::format("{}:{}", fs::path(line.file).filename().string(), line.line);
  for (std::size_t at = message.find(place); at != std::string_view::npos;
       at = message.find(place, at + 1)) {
    const auto is_word = [&](std::size_t index) {
      return index < message.size() && is_identifier_character(message[index]);
    };
    if (!is_word(at - 1) && !is_word(at + place.size())) return true;
  }
  return false;
}

void add_message(const Inquiry& inquiry, const Course& course, SignalTable& table) {
  const Failure& failure = *course.failure;
  const bool has_places = failure.message.find(".c") != std::string::npos ||
                          failure.message.find(".h") != std::string::npos;
  for (const VertexId vertex : course.vertices) {
    const SourceLine& line = inquiry.decoder.lines[inquiry.line_of(vertex)];
    if (failure.check == line || (has_places && names_line(failure.message, line))) {
      table.raise(inquiry.line_of(vertex), Signal::in_message, 1, [&failure] {
        return fmt::format("The report of {} names this line.", failure.name);
      });
    }
  }
}

}  // namespace

void add_stack(const Inquiry& inquiry, SignalTable& table) {
  for (const Course& course : inquiry.courses) {
    add_frames(inquiry, course, table);
    add_lines_before(inquiry, course, table);
    add_message(inquiry, course, table);
  }
}

}  // namespace culprit
