#include "analysis/evidence/dependences.h"

#include <algorithm>
#include <map>

#include "analysis/support/dense_table.h"
#include "analysis/support/interner.h"

namespace culprit {
namespace {

using Kind = Dependence::Kind;

/// A function or a member that is used in more places than this says little about any of them.
constexpr std::size_t most_users = 8;

/// "head" for `ring->head` and "slots" for `slots[i]`: what different functions call alike.
std::string_view member_name(std::string_view access) {
  if (access.ends_with(']')) access = access.substr(0, access.rfind('['));
  return access.substr(access.find_last_of(".>*") + 1);
}

class Finder {
 public:
  Finder(const Trace& trace, TraceDecoder& decoder) : decoder_(decoder) {
    for (visit_ = 0; visit_ < trace.visits.size(); ++visit_) {
      const Meaning& meaning = decoder.meaning(trace.visits[visit_].observation);
      if (meaning.probe == nullptr || meaning.function->nodes.empty()) continue;
      if (meaning.flow) {
        const Flow& flow = decoder.flows[*meaning.flow];
        add(flow.writer, flow.reader, Kind::data, &flow.name);
      }
      note_calls(meaning);
      note_memory(meaning);
      for (const ConfigurationId id : meaning.configurations)
        add_own(decoder.configurations[id], meaning);
    }
    add_calls();
    add_omitted_writes();
    std::erase_if(found_, [&](const Dependence& found) {
      return found.kind == Kind::omitted && ran_.get(found.from) == 0;
    });
    std::ranges::stable_sort(found_, {}, &Dependence::visit);
  }

  std::vector<Dependence> take() { return std::move(found_); }

 private:
  struct Sighting {
    VertexId vertex = 0;
    std::size_t visit = 0;
  };
  struct Callable {
    std::vector<Sighting> calls;
    std::vector<Sighting> entries;
    std::vector<Sighting> results;
    bool entered = false;
  };

  void add(VertexId from, VertexId to, Kind kind, const std::string* variable = nullptr) {
    if (from != to && seen_.add({from, to}).second)
      found_.push_back({from, to, kind, variable, visit_});
  }

  void note_node(const Meaning& meaning, NodeId id) {
    const Function& function = *meaning.function;
    const Node& node = function.nodes[id];
    const Sighting sighting{meaning.first_vertex + id, visit_};
    if (std::ranges::count(node.callees, Callee{0}) > 0) latest_indirect_call_ = sighting;
    if (!seen_nodes_.add({&function, id}).second) return;
    if (ran_.get(sighting.vertex) == 0) ran_[sighting.vertex] = visit_ + 1;
    for (const Callee callee : node.callees) callables_[callee].calls.push_back(sighting);
    const bool uses_argument = std::ranges::any_of(node.uses, [&](const Use& use) {
      return function.variables[use.variable].kind == Variable::Kind::parameter &&
             std::ranges::count(use.reaching, 0U) > 0;
    });
    Callable& own = callables_[function.symbol];
    if (uses_argument || node.parents.empty()) own.entries.push_back(sighting);
    if (function.syntax[node.syntax].kind == "ReturnStmt") own.results.push_back(sighting);
  }

  void note_calls(const Meaning& meaning) {
    Callable& own = callables_[meaning.function->symbol];
    if (!std::exchange(own.entered, true) && own.calls.empty() && latest_indirect_call_) {
      own.calls.push_back(*latest_indirect_call_);
    }
    for (const NodeId node : meaning.probe->nodes) note_node(meaning, node);
    if (meaning.probe->current) note_node(meaning, *meaning.probe->current);
  }

  void add_own(const Configuration& configuration, const Meaning& meaning) {
    const Function& function = *decoder_.vertices[configuration.vertex].function;
    const Node& node = decoder_.vertices[configuration.vertex].node();
    const std::vector<State> states = decoder_.parent_states(configuration);
    const auto has_run = [&](NodeId parent) {
      const auto at = std::ranges::lower_bound(node.parents, parent);
      return at == node.parents.end() || *at != parent ||
             states[at - node.parents.begin()].front() != 0;
    };
    for (std::size_t i = 0; i < node.uses.size(); ++i) {
      const Variable& variable = function.variables[node.uses[i].variable];
      const Definition taken = configuration.values[i + 1];
      if (taken != 0 && taken <= variable.definitions.size()) {
        add(meaning.first_vertex + variable.definitions[taken - 1], configuration.vertex,
            Kind::data, &variable.name);
      }
      for (const Definition other : node.uses[i].reaching) {
        if (other == 0 || has_run(variable.definitions[other - 1])) continue;
        for (const NodeId condition :
             function.nodes[variable.definitions[other - 1]].control_parents) {
          add(meaning.first_vertex + condition, configuration.vertex, Kind::omitted,
              &variable.name);
        }
      }
    }
    for (const NodeId parent : node.predicate ? node.parents : node.control_parents) {
      if (has_run(parent)) add(meaning.first_vertex + parent, configuration.vertex, Kind::control);
    }
  }

  void note_memory(const Meaning& meaning) {
    if (seen_functions_.add(meaning.first_vertex).second)
      functions_.emplace_back(meaning.function, meaning.first_vertex);
    if (meaning.probe->kind != Probe::Kind::read || !meaning.probe->current) return;
    std::vector<Sighting>& readers = readers_[member_name(meaning.probe->name)];
    if (std::ranges::count(readers, *meaning.position(), &Sighting::vertex) == 0) {
      readers.push_back({*meaning.position(), visit_});
    }
  }

  /// A write that never ran is in no flow, so it is matched to its would-be readers by name.
  void add_omitted_writes() {
    for (const auto& [function, first_vertex] : functions_) {
      for (const Probe& probe : function->probes) {
        if (probe.kind != Probe::Kind::write || !probe.current || probe.name.empty()) continue;
        const auto readers = readers_.find(member_name(probe.name));
        if (ran_.get(first_vertex + *probe.current) != 0 || readers == readers_.end() ||
            readers->second.size() > most_users)
          continue;
        for (const NodeId condition : function->nodes[*probe.current].control_parents) {
          for (const Sighting& reader : readers->second) {
            visit_ = std::max<std::size_t>(reader.visit, ran_.get(first_vertex + condition));
            add(first_vertex + condition, reader.vertex, Kind::omitted, &probe.name);
          }
        }
      }
    }
  }

  void add_calls() {
    for (const auto& [symbol, callable] : callables_) {
      if (callable.calls.size() > most_users) continue;
      for (const Sighting& call : callable.calls) {
        for (const Sighting& entry : callable.entries) {
          visit_ = std::max(call.visit, entry.visit);
          add(call.vertex, entry.vertex, Kind::call);
        }
        for (const Sighting& result : callable.results) {
          visit_ = std::max(call.visit, result.visit);
          add(result.vertex, call.vertex, Kind::result);
        }
      }
    }
  }

  TraceDecoder& decoder_;
  std::size_t visit_ = 0;
  std::vector<Dependence> found_;
  Interner<std::pair<VertexId, VertexId>> seen_;
  Interner<std::pair<const Function*, NodeId>> seen_nodes_;
  DenseTable<std::uint32_t> ran_;  ///< By vertex, its first visit, from 1.
  Interner<VertexId> seen_functions_;
  std::vector<std::pair<const Function*, VertexId>> functions_;
  std::map<std::string_view, std::vector<Sighting>> readers_;
  std::map<Callee, Callable> callables_;
  std::optional<Sighting> latest_indirect_call_;
};

}  // namespace

std::vector<Dependence> exercised_dependences(const Trace& trace, TraceDecoder& decoder) {
  return Finder(trace, decoder).take();
}

}  // namespace culprit
