// Compares a failing test with its own last passing run.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/evidence/kinds.h"
#include "analysis/evidence/revision.h"

namespace culprit {
namespace {

/// A green trace cannot say whether a function that it did not enter is new.
constexpr double likelihood_of_new_code = 0.75;

/// What a node did in one run, in terms that survive edits around it.
struct Conduct {
  std::set<std::uint32_t> outcomes;
  /// At its first execution.
  std::map<std::pair<Capture::Kind, std::string>, std::uint64_t> values;
};

/// Calls `take(node, conduct)` for each node of a run, with what it did that time.
void for_each_conduct(const Function& function, const Observation& observation,
                      std::span<const std::uint64_t> values, auto&& take) {
  if (observation.probe >= function.probes.size()) return;
  const Probe& probe = function.probes[observation.probe];
  if (probe.kind != Probe::Kind::run) return;
  for (const NodeId id : probe.nodes) {
    const Node& node = function.nodes[id];
    Conduct conduct{{node.predicate ? observation.outcome : 0}, {}};
    for (const Capture& capture : node.captures) {
      if (capture.slot < values.size())
        conduct.values[{capture.kind, capture.name}] = values[capture.slot];
    }
    take(id, std::move(conduct));
  }
}

void for_each_visit(const Trace& trace, auto&& take) {
  std::span<const std::uint64_t> values = trace.values;
  for (const Visit& visit : trace.visits) {
    take(visit.observation, values.first(visit.value_count));
    values = values.subspan(visit.value_count);
  }
}

bool differ(const Conduct& green, const Conduct& now, bool is_first) {
  if (!green.outcomes.contains(*now.outcomes.begin())) return true;
  return is_first && std::ranges::any_of(now.values, [&](const auto& value) {
           const auto before = green.values.find(value.first);
           return before != green.values.end() && before->second != value.second;
         });
}

class Comparison {
 public:
  Comparison(const Inquiry& inquiry, const Course& course) : inquiry_(inquiry), course_(course) {
    read_green();
    for_each_visit(course.failure->trace,
                   [&](ObservationId id, auto values) { read_failing(id, values); });
  }

  void report(SignalTable& table) const {
    const double share = 1 / static_cast<double>(inquiry_.courses.size());
    const std::string& test = course_.failure->name;
    std::set<LineId> changed;
    for (const VertexId vertex : changed_) changed.insert(inquiry_.line_of(vertex));
    for (const LineId line : changed) {
      table.raise(line, Signal::changed, 1,
                  [&test] { return fmt::format("This has changed since {} last passed.", test); });
    }
    for (const VertexId vertex : newly_called()) {
      table.raise(inquiry_.line_of(vertex), Signal::changed, likelihood_of_new_code, [&test] {
        return fmt::format(
            "Changed code calls this function, which {} did not run when it last passed.", test);
      });
    }
    if (!departure_) return;
    const VertexId departure = *departure_;
    table.add(inquiry_.line_of(departure), Signal::departs, share);
    table.say(inquiry_.line_of(departure), Signal::departs, [&test] {
      return fmt::format("Here {} first departs from its last passing run.", test);
    });
    double rank = 0;
    for (const VertexId cause : changes_before_departure()) {
      table.add(inquiry_.line_of(cause), Signal::leads_to_departure, share / ++rank);
      if (rank > 1 || inquiry_.line_of(cause) == inquiry_.line_of(departure)) continue;
      table.say(inquiry_.line_of(cause), Signal::leads_to_departure,
                [&inquiry = inquiry_, &test, departure, cause] {
                  return fmt::format(
                      "It is the nearest change before {}, where {} first departs from its last "
                      "passing run.",
                      inquiry.place(departure, cause), test);
                });
    }
  }

 private:
  using Name = std::pair<std::string_view, Callee>;

  const Function* find(FunctionId id) const {
    const Function* current = inquiry_.program.find(id);
    return current != nullptr || inquiry_.retired == nullptr ? current : inquiry_.retired->find(id);
  }

  void read_green() {
    for_each_visit(*course_.failure->last_green, [&](ObservationId id, auto values) {
      const Observation& observation = inquiry_.decoder.catalog()[id];
      const Function* function = find(observation.function);
      if (function == nullptr) return;
      green_functions_[{function->file, function->symbol}] = function;
      green_names_[{function->file, function->name}] = function;
      for_each_conduct(*function, observation, values, [&](NodeId node, Conduct conduct) {
        const auto [known, added] = green_.try_emplace({function, node}, conduct);
        known->second.outcomes.merge(conduct.outcomes);
      });
    });
  }

  /// The version that the green run had: by linkage name, or by name if its parameters changed.
  const Function* earlier(const Function& function) const {
    if (const auto same = green_functions_.find({function.file, function.symbol});
        same != green_functions_.end()) {
      return same->second;
    }
    const auto named = green_names_.find({function.file, function.name});
    const bool is_retired =
        named != green_names_.end() && inquiry_.program.find(named->second->id) == nullptr;
    return is_retired ? named->second : nullptr;
  }

  void read_failing(ObservationId id, std::span<const std::uint64_t> values) {
    const Meaning& meaning = inquiry_.decoder.meaning(id);
    ++visit_;
    if (meaning.probe == nullptr) return;
    const Function* before = earlier(*meaning.function);
    if (before == nullptr) {
      unknown_.insert(meaning.routine);
      return;
    }
    const auto [revision, added] = revisions_.try_emplace(meaning.function);
    if (added) revision->second = compare_versions(*before, *meaning.function);
    const auto& matches = revision->second.nodes;
    const auto note = [&](NodeId node) {
      if (!matches[node].changed) return;
      changed_.insert(meaning.first_vertex + node);
      if (!departure_) latest_run_[meaning.first_vertex + node] = visit_;
    };
    if (meaning.probe->current) note(*meaning.probe->current);
    for_each_conduct(*meaning.function, inquiry_.decoder.catalog()[id], values,
                     [&](NodeId node, const Conduct& conduct) {
                       note(node);
                       const bool is_first = seen_.emplace(meaning.function, node).second;
                       if (departure_ || !matches[node].before) return;
                       const auto green = green_.find({before, *matches[node].before});
                       // An edited condition may compare other things, and yet take the same
                       // branch.
                       const bool is_comparable =
                           !(matches[node].changed && meaning.function->nodes[node].predicate);
                       if (green == green_.end() ||
                           (is_comparable && differ(green->second, conduct, is_first))) {
                         departure_ = meaning.first_vertex + node;
                       }
                     });
  }

  /// The nodes of functions that the green run did not enter, and that changed code leads to.
  std::vector<VertexId> newly_called() const {
    const auto routine = [&](VertexId vertex) { return inquiry_.decoder.vertices[vertex].routine; };
    std::set<RoutineId> called;
    for (const Dependence& call : course_.dependences) {
      const bool from_new_code =
          changed_.contains(call.from) || called.contains(routine(call.from));
      if (call.kind == Dependence::Kind::call && from_new_code &&
          unknown_.contains(routine(call.to))) {
        called.insert(routine(call.to));
      }
    }
    std::vector<VertexId> vertices;
    std::ranges::copy_if(course_.vertices, std::back_inserter(vertices),
                         [&](VertexId vertex) { return called.contains(routine(vertex)); });
    return vertices;
  }

  /// One node of each changed line that ran before the departure: those on which it depends most
  /// directly first, and among equals the latest.
  std::vector<VertexId> changes_before_departure() const {
    constexpr unsigned far = 4;
    std::map<LineId, unsigned> distances{{inquiry_.line_of(*departure_), 0}};
    for (unsigned distance = 1; distance < far; ++distance) {
      for (const Dependence& dependence : course_.dependences) {
        const auto effect = distances.find(inquiry_.line_of(dependence.to));
        if (effect != distances.end() && effect->second == distance - 1) {
          distances.try_emplace(inquiry_.line_of(dependence.from), distance);
        }
      }
    }
    std::vector<std::tuple<unsigned, std::size_t, VertexId>> order;
    for (const auto& [vertex, visit] : latest_run_) {
      const auto distance = distances.find(inquiry_.line_of(vertex));
      order.emplace_back(distance != distances.end() ? distance->second : far, SIZE_MAX - visit,
                         vertex);
    }
    std::ranges::sort(order);
    std::vector<VertexId> changes;
    std::set<LineId> lines;
    for (const auto& [distance, age, vertex] : order) {
      if (lines.insert(inquiry_.line_of(vertex)).second) changes.push_back(vertex);
    }
    return changes;
  }

  const Inquiry& inquiry_;
  const Course& course_;
  std::map<Name, const Function*> green_functions_;
  std::map<std::pair<std::string_view, std::string_view>, const Function*> green_names_;
  std::map<std::pair<const Function*, NodeId>, Conduct> green_;
  std::map<const Function*, Revision> revisions_;
  std::set<std::pair<const Function*, NodeId>> seen_;
  std::set<VertexId> changed_;
  std::set<RoutineId> unknown_;                 ///< To the green run.
  std::map<VertexId, std::size_t> latest_run_;  ///< Of changed nodes, up to the departure.
  std::optional<VertexId> departure_;
  std::size_t visit_ = 0;
};

}  // namespace

void add_history(const Inquiry& inquiry, SignalTable& table) {
  for (const Course& course : inquiry.courses) {
    if (course.failure->last_green) Comparison(inquiry, course).report(table);
  }
}

}  // namespace culprit
