// Values that failing tests had at a line and passing tests did not.
#include <fmt/format.h>

#include "analysis/evidence/kinds.h"
#include "analysis/ppdg/phrases.h"

namespace culprit {
namespace {

using Summary = ValueProfile::Summary;

/// With fewer passing tests than this, a range says nothing.
constexpr std::uint32_t fewest_for_a_range = 4;

std::string subject(const Capture& capture) {
  if (capture.kind == Capture::Kind::returned) return "The result";
  if (capture.name.empty()) return "An operand";
  return capture.kind == Capture::Kind::assigned ? "The new " + capture.name : capture.name;
}

std::string_view description(const Capture& capture, ValueKind kind) {
  if (capture.type == Scalar::pointer) return kind == ValueKind::zero ? "null" : "not null";
  if (capture.type == Scalar::boolean) return kind == ValueKind::zero ? "false" : "true";
  return std::array{"negative", "zero", "positive", "wrapped around below zero",
                    "infinite or NaN"}[static_cast<std::size_t>(kind)];
}

/// Ranges are kept as doubles, which hold only the first digits of the largest integers.
std::string number_phrase(double number) {
  constexpr double exact = 1e15;
  return std::abs(number) < exact ? fmt::format("{}", number) : fmt::format("about {:.2g}", number);
}

void compare(const Inquiry& inquiry, VertexId vertex, const Summary& failing,
             const Summary& passing, SignalTable& table) {
  const LineId line = inquiry.line_of(vertex);
  const Capture& capture = *failing.capture;
  const double all_failing = inquiry.failing.tests();
  // Long passing traces keep no values, so those that do stand for them.
  const double scale =
      static_cast<double>(inquiry.passing.tests_with(Fact::vertex, vertex)) / passing.any.tests;
  for (std::size_t kind = 0; kind < failing.kinds.size(); ++kind) {
    const std::uint32_t in_failing = failing.kinds[kind].tests;
    const std::uint32_t in_passing = passing.kinds[kind].tests;
    const double score =
        ochiai({static_cast<double>(in_failing), scale * in_passing, all_failing, 0});
    table.raise(line, Signal::value_gain, gain(score, inquiry.line_surprise[line]),
                [=, &capture, &passing] {
                  return fmt::format("{} was {} here in {}, but in {}.", subject(capture),
                                     description(capture, static_cast<ValueKind>(kind)),
                                     share_phrase(in_failing, all_failing, "failing"),
                                     share_phrase(in_passing, passing.any.tests, "passing"));
                });
  }
  const bool is_above = failing.greatest > passing.greatest;
  const bool is_number = capture.type != Scalar::pointer && capture.type != Scalar::boolean;
  if (!is_number || passing.any.tests < fewest_for_a_range ||
      !(is_above || failing.least < passing.least))
    return;
  // The chance that n more passing tests would have left the range of m by themselves.
  const double chance =
      failing.any.tests / static_cast<double>(failing.any.tests + passing.any.tests);
  const double outlier = is_above ? failing.greatest : failing.least;
  table.raise(line, Signal::out_of_range, (1 - chance) * failing.any.tests / all_failing,
              [=, &capture, &passing] {
                const std::string range =
                    passing.least == passing.greatest
                        ? "only " + number_phrase(passing.least)
                        : fmt::format("{} to {}", number_phrase(passing.least),
                                      number_phrase(passing.greatest));
                return fmt::format("{} reached {} here; passing tests were seen with {}.",
                                   subject(capture), number_phrase(outlier), range);
              });
}

}  // namespace

void add_values(const Inquiry& inquiry, SignalTable& table) {
  ValueProfile failing(inquiry.decoder);
  for (const Failure* failure : inquiry.failures) failing.add_test(failure->trace);
  for (const auto& [key, summary] : failing.summaries()) {
    const auto passing = inquiry.passing_values.summaries().find(key);
    if (passing != inquiry.passing_values.summaries().end() && passing->second.any.tests > 0) {
      compare(inquiry, key.vertex, summary, passing->second, table);
    }
  }
}

}  // namespace culprit
