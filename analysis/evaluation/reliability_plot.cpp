// A reliability diagram, as SVG.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/evaluation/report.h"
#include "analysis/evaluation/summary.h"
#include "analysis/support/text.h"

namespace culprit::evaluation {
namespace {

constexpr double left = 48;
constexpr double top = 30;
constexpr double side = 200;

double x_of(double percent) { return left + (side * percent / 100); }
double y_of(double percent) { return top + side - (side * percent / 100); }

std::string label(double x, double y, std::string_view text, std::string_view style = "") {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\"{}>{}</text>\n", x, y, style, text);
}

std::string line(double x1, double y1, double x2, double y2, std::string_view colour) {
  return fmt::format("<path d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\" stroke=\"{}\"/>\n", x_of(x1),
                     y_of(y1), x_of(x2), y_of(y2), colour);
}

std::string axes() {
  std::string svg;
  for (int tick = 0; tick <= 100; tick += 20) {
    svg += line(tick, 0, tick, 100, "#e6e6e6") + line(0, tick, 100, tick, "#e6e6e6");
    svg += label(x_of(tick), y_of(0) + 14, std::to_string(tick));
    svg += label(left - 6, y_of(tick) + 4, std::to_string(tick), " text-anchor=\"end\"");
  }
  return svg + line(0, 0, 100, 100, "#888") +
         label(x_of(50), y_of(0) + 31, "Probability of the first suspect, %") +
         label(-y_of(50), 15, "First suspects that are faulty, %", " transform=\"rotate(-90)\"");
}

}  // namespace

std::string reliability_plot(const Evaluation& evaluation) {
  const Summary all = summarise(evaluation).all;
  const Calibration calibration = all.rankers.empty() ? Calibration() : all.rankers[0].calibration;
  std::string svg =
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"266\" height=\"270\" "
      "font-family=\"sans-serif\" font-size=\"11\" text-anchor=\"middle\">\n"
      "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n" +
      axes() +
      label(
          x_of(50), 16,
          fmt::format("{}, calibration error {:.2f}", counted(all.bugs, "bug"), calibration.error));
  for (const auto& [bugs, stated, right] : calibration.bands) {
    if (bugs == 0) continue;
    svg += line(stated, right.low, stated, right.high, "#1f5fa8");
    svg += fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"3.5\" fill=\"#1f5fa8\"/>\n",
                       x_of(stated), y_of(right.value));
    svg += label(x_of(stated) + 6, std::min(y_of(right.value) + 11, y_of(0) - 3),
                 std::to_string(bugs), " text-anchor=\"start\" fill=\"#1f5fa8\"");
  }
  return svg + "</svg>\n";
}

}  // namespace culprit::evaluation
