#include "server/cli/terminal.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <utility>

#include "analysis/support/machine.h"
#include "analysis/support/text.h"

namespace culprit::cli {
namespace {

constexpr std::size_t bar_width = 24;
constexpr auto redraw_interval = std::chrono::milliseconds(50);

bool is_terminal(int descriptor) {
  return isatty(descriptor) == 1 && environment_variable("TERM") != "dumb";
}

std::size_t width_of(int descriptor) {
  winsize size = {};
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col
                                                                      : report::TextStyle().width;
}

void erase_bar() {
  if (is_terminal(STDERR_FILENO)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace

ProgressBar::~ProgressBar() {
  if (!stage_.empty()) erase_bar();
}

Monitor ProgressBar::monitor(std::stop_token stop) {
  return {[this](const Progress& progress) { draw(progress); },
          [](const std::string& note) {
            erase_bar();
            fmt::print(stderr, "{}\n", printable_lines(note));
          },
          std::move(stop)};
}

void ProgressBar::draw(const Progress& progress) {
  const bool is_new_stage = std::exchange(stage_, progress.stage) != progress.stage;
  if (!is_terminal(STDERR_FILENO)) {
    if (is_new_stage) fmt::print(stderr, "{}...\n", printable(stage_));
    return;
  }
  const auto now = std::chrono::steady_clock::now();
  if (!is_new_stage && now - drawn_ < redraw_interval) return;
  drawn_ = now;
  std::string line = fmt::format("{:<11}", stage_);
  if (progress.total > 0) {
    const std::size_t filled = bar_width * std::min(progress.done, progress.total) / progress.total;
    line += fmt::format(" [{:<{}}] {}/{}", std::string(filled, '='), bar_width, progress.done,
                        progress.total);
  } else if (progress.done > 0) {
    line += fmt::format(" {}", progress.done);
  }
  // The precision counts characters, so none is cut in half.
  fmt::print(stderr, "\r{:.{}}\x1b[K", printable(line + "  " + progress.detail),
             width_of(STDERR_FILENO) - 1);
}

report::TextStyle style_of_output() {
  if (!is_terminal(STDOUT_FILENO)) return {};
  return {.colour = environment_variable("NO_COLOR").empty(),
          .width = std::min<std::size_t>(width_of(STDOUT_FILENO), 120)};
}

void deliver(std::string_view result, const std::string& file) {
  erase_bar();
  if (!file.empty()) return write_file(file, result);
  if (std::fwrite(result.data(), 1, result.size(), stdout) != result.size() ||
      std::fflush(stdout) != 0) {
    throw Error(std::string("cannot write the result: ") + std::strerror(errno));
  }
}

}  // namespace culprit::cli
