// What crosses from one function to another, through memory and through calls.
#include <fmt/format.h>

#include <map>
#include <set>

#include "analysis/evidence/kinds.h"
#include "analysis/ppdg/phrases.h"

namespace culprit {
namespace {

void add_flows(const Inquiry& inquiry, SignalTable& table) {
  for (FlowId id = 0; id < inquiry.decoder.flows.size(); ++id) {
    const double score = inquiry.score(Fact::flow, id);
    if (score == 0) continue;
    const Flow& flow = inquiry.decoder.flows[id];
    const auto how_often = [&inquiry, id] {
      const Counts counts = inquiry.counts(Fact::flow, id);
      return fmt::format("in {} and {}",
                         share_phrase(counts.failing, counts.all_failing, "failing"),
                         share_phrase(counts.passing, counts.all_passing, "passing"));
    };
    const LineId reader = inquiry.line_of(flow.reader);
    const LineId writer = inquiry.line_of(flow.writer);
    table.raise(reader, Signal::flow_read_gain, gain(score, inquiry.line_surprise[reader]),
                [=, &inquiry, &flow] {
                  return fmt::format("It read {} as written at {} {}.",
                                     flow.name.empty() ? "memory" : flow.name,
                                     inquiry.place(flow.writer, flow.reader), how_often());
                });
    table.raise(writer, Signal::flow_write_gain, gain(score, inquiry.line_surprise[writer]),
                [=, &inquiry, &flow] {
                  return fmt::format("What it wrote was read at {} {}.",
                                     inquiry.place(flow.reader, flow.writer), how_often());
                });
  }
}

void add_calls(const Inquiry& inquiry, const Course& course, SignalTable& table) {
  for (const Dependence& dependence : course.dependences) {
    if (dependence.kind != Dependence::Kind::call) continue;
    const LineId line = inquiry.line_of(dependence.from);
    const double effect = inquiry.line_surprise[inquiry.line_of(dependence.to)];
    table.raise(line, Signal::caller_gain, gain(effect, inquiry.line_surprise[line]),
                [&inquiry, &dependence] {
                  return fmt::format("It calls {}, where the failing run stands out more at {}.",
                                     inquiry.decoder.vertices[dependence.to].function->name,
                                     inquiry.place(dependence.to, dependence.from));
                });
  }
}

/// A helper with many callers has been put to many tests.
void add_callers(const Inquiry& inquiry, SignalTable& table) {
  std::map<Callee, std::set<LineId>> callers;
  for (const VertexId id : inquiry.vertices) {
    for (const Callee callee : inquiry.decoder.vertices[id].node().callees)
      callers[callee].insert(inquiry.line_of(id));
  }
  for (const LineId line : inquiry.lines) {
    const Function& function = *inquiry.decoder.vertices[inquiry.line_vertex[line]].function;
    const std::size_t count = callers[function.symbol].size();
    table.set(line, Signal::callers, std::log1p(count));
    table.set(line, Signal::called_by_test, count == 0 ? 1 : 0);
  }
}

}  // namespace

void add_crossings(const Inquiry& inquiry, SignalTable& table) {
  add_flows(inquiry, table);
  add_callers(inquiry, table);
  for (const Course& course : inquiry.courses) add_calls(inquiry, course, table);
}

}  // namespace culprit
