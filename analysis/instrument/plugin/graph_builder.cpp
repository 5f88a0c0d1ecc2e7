#include "analysis/instrument/plugin/graph_builder.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

#include <algorithm>
#include <bit>

#include "analysis/instrument/plugin/control_dependence.h"
#include "analysis/instrument/plugin/limits.h"
#include "analysis/instrument/plugin/predicates.h"
#include "analysis/instrument/plugin/reaching_definitions.h"
#include "analysis/instrument/plugin/standard_library.h"
#include "analysis/program/execution.h"
#include "analysis/support/hash.h"
#include "analysis/support/words.h"

namespace culprit::plugin {
namespace {

using llvm::SmallVector;

Field field_for(std::size_t largest) {
  return {.width = static_cast<std::uint8_t>(std::bit_width(largest))};
}

void sort_unique(std::vector<NodeId>& nodes) {
  std::ranges::sort(nodes);
  nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
}

class Builder {
 public:
  Builder(llvm::Function& code, const Body& body, const Pieces& pieces, const SourceMap& source)
      : body_(body),
        objects_(pieces.objects),
        pieces_(pieces.pieces),
        tree_(code),
        controllers_(find_controllers(body, source)),
        nodes_(graph_.function.nodes),
        variables_(graph_.function.variables) {
    plan_steps();
    find_uses();
    add_nodes();
    add_definitions();
    for (const Event& event : events_) add_parents(event);
    add_nested_conditions();
    choose_fields();
  }

  Graph take() { return std::move(graph_); }

 private:
  /// A statement is one event. A predicate is two: reading its operands, and deciding.
  struct Event {
    enum class Kind { statement, operands, decision };

    unsigned at = 0;
    unsigned piece = 0;
    Kind kind = Kind::statement;
    SmallVector<const MemoryAccess*, 1> reads;  ///< Its last uses.
    SmallVector<Reaching, 2> reaching;
    std::optional<NodeId> node;
    std::optional<NodeId> loop;
  };

  const llvm::BasicBlock* block_at(unsigned at) const {
    return body_.instructions[at]->getParent();
  }

  unsigned after(const Piece& piece) const {
    return std::min(piece.last + 1, body_.chains[piece.chain].end - 1);
  }

  /// The first test to run a static's initialiser must not differ from the others by a parent.
  static bool defines_memory(const Piece& piece, const MemoryAccess& access) {
    return access.is_write && access.object && !piece.site->declares_static;
  }

  void plan_steps() {
    std::vector<bool> written(objects_.size());
    for (const Piece& piece : pieces_) {
      for (const MemoryAccess& access : piece.accesses) {
        if (defines_memory(piece, access)) written[*access.object] = true;
      }
    }
    for (unsigned index = 0; index < pieces_.size(); ++index) {
      const Piece& piece = pieces_[index];
      Event event{.piece = index,
                  .kind = piece.decides ? Event::Kind::operands : Event::Kind::statement};
      unsigned not_before = piece.not_before;
      SmallVector<unsigned, 2> overwritten;
      for (const MemoryAccess& access : piece.accesses) {
        if (!access.object || !written[*access.object]) continue;
        if (access.is_write) overwritten.push_back(*access.object);
        if (llvm::is_contained(overwritten, *access.object)) continue;
        event.reads.push_back(&access);
        not_before = std::max(not_before, access.at + 1);
      }
      // Counted before its first call if possible, so that a caller precedes what it calls.
      const auto* call = std::ranges::lower_bound(piece.calls, not_before);
      event.at = call != piece.calls.end() ? *call : after(piece);
      events_.push_back(std::move(event));
      if (piece.decides)
        events_.push_back({.at = after(piece), .piece = index, .kind = Event::Kind::decision});
    }
    std::ranges::stable_sort(events_, {}, [&](const Event& event) {
      return std::pair(event.at, pieces_[event.piece].last);
    });
  }

  void find_uses() {
    for (const Event& event : events_) {
      const Piece& piece = pieces_[event.piece];
      Step& step = steps_.emplace_back(Step{block_at(event.at), {}, {}});
      if (event.kind != Event::Kind::decision) {
        step.uses = piece.uses;
        for (const MemoryAccess* read : event.reads) step.uses.push_back(*read->object);
      }
      if (event.kind == Event::Kind::operands) continue;
      step.definitions = piece.definitions;
      for (const MemoryAccess& access : piece.accesses) {
        if (defines_memory(piece, access)) step.definitions.push_back(*access.object);
      }
    }
    std::vector<bool> kills;
    kills.reserve(objects_.size());
    for (const Object& object : objects_) kills.push_back(object.kills);
    auto reaching = find_reaching_definitions(steps_, kills, tree_);
    for (unsigned i = 0; i < events_.size(); ++i) events_[i].reaching = std::move(reaching[i]);
  }

  /// The uses that belong to the data environment, as indices into the step's.
  SmallVector<unsigned, 4> real_uses(const Event& event) const {
    SmallVector<unsigned, 4> real;
    const Step& step = steps_[&event - events_.data()];
    for (unsigned i = 0; i < step.uses.size() && real.size() < most_uses; ++i) {
      const Reaching& reaching = event.reaching[i];
      const Variable::Kind kind = objects_[step.uses[i]].kind;
      const bool defined =
          reaching ? reaching->front() != on_entry : kind != Variable::Kind::memory;
      if (defined || kind == Variable::Kind::parameter) real.push_back(i);
    }
    return real;
  }

  NodeId add_node(const Event& event, Node::Kind kind) {
    const Site& site = *pieces_[event.piece].site;
    nodes_.push_back({.kind = kind, .file = site.file, .range = site.range, .syntax = site.syntax});
    graph_.firings.push_back({event.at, event.piece});
    return nodes_.size() - 1;
  }

  llvm::Instruction* decision_of(const Piece& piece) const {
    return body_.instructions[piece.last];
  }

  std::vector<Callee> callees_of(const Piece& piece) const {
    std::vector<Callee> callees;
    for (const unsigned at : piece.calls) {
      const llvm::Value* target =
          llvm::cast<llvm::CallBase>(body_.instructions[at])->getCalledOperand();
      const auto* named = llvm::dyn_cast<llvm::GlobalValue>(target);
      const llvm::StringRef name = named != nullptr ? named->getName() : "";
      const bool is_library = name.starts_with("llvm.") || is_in_namespace_std(name);
      const Callee callee = named != nullptr ? callee_named(name) : 0;
      if (!is_library && !llvm::is_contained(callees, callee)) callees.push_back(callee);
    }
    return callees;
  }

  bool depends_on_itself(const Event& event) const {
    const Piece& piece = pieces_[event.piece];
    if (event.kind == Event::Kind::decision) {
      return !operands_node_.contains(event.piece) &&
             llvm::is_contained(controllers_[piece.chain], decision_of(piece));
    }
    const std::uint32_t step = &event - events_.data();
    return event.kind == Event::Kind::statement &&
           llvm::any_of(real_uses(event), [&](unsigned use) {
             return event.reaching[use] && llvm::is_contained(*event.reaching[use], step);
           });
  }

  void add_nodes() {
    graph_.main_node.resize(pieces_.size());
    for (Event& event : events_) {
      if (event.kind == Event::Kind::operands) {
        if (real_uses(event).empty()) continue;
        event.node = operands_node_[event.piece] = add_node(event, Node::Kind::operands);
        continue;
      }
      const bool decides = event.kind == Event::Kind::decision;
      const NodeId node = add_node(event, decides ? Node::Kind::predicate : Node::Kind::statement);
      event.node = graph_.main_node[event.piece] = node;
      nodes_[node].mentions = pieces_[event.piece].site->mentions;
      nodes_[node].callees = callees_of(pieces_[event.piece]);
      if (decides) {
        llvm::Instruction* decision = decision_of(pieces_[event.piece]);
        Test test = describe_test(*decision, body_.decisions.at(decision));
        nodes_[node].kept = field_for(test.outcome_count());
        nodes_[node].predicate = std::move(test.predicate);
        predicate_node_[decision] = node;
      }
      if (depends_on_itself(event)) event.loop = add_node(event, Node::Kind::loop);
    }
  }

  std::uint32_t local_variable(unsigned object) {
    const auto [entry, added] = variable_of_.try_emplace(object, variables_.size());
    if (added) variables_.push_back({objects_[object].name, objects_[object].kind, {}, {}});
    return entry->second;
  }

  void add_definitions() {
    for (const Event& event : events_) {
      if (event.kind == Event::Kind::operands) continue;
      for (const unsigned object : pieces_[event.piece].definitions) {
        const std::uint32_t variable = local_variable(object);
        variables_[variable].definitions.push_back(*event.node);
        nodes_[*event.node].defines.push_back(variable);
      }
    }
  }

  /// Each read has a variable of its own, since shadow memory answers for each read.
  Use memory_use(const MemoryAccess& read, const Reaching& reaching) {
    Use use{static_cast<std::uint32_t>(variables_.size()), {0}, {}};
    Variable& variable =
        variables_.emplace_back(Variable{read.name, Variable::Kind::memory, {}, {}});
    TrackedRead& tracked = graph_.tracked_reads[read.at];
    tracked.variable = use.variable;
    for (const std::uint32_t step : *reaching) {
      if (step == on_entry) continue;
      variable.definitions.push_back(*events_[step].node);
      use.reaching.push_back(variable.definitions.size());
      for (const MemoryAccess& write : pieces_[events_[step].piece].accesses) {
        if (write.is_write && write.object == read.object) {
          tracked.writes.emplace_back(write.at, use.reaching.back());
        }
      }
    }
    return use;
  }

  Use local_use(unsigned object, const Reaching& reaching) {
    Use use{local_variable(object), {}, {}};
    if (!reaching) return use;
    for (const std::uint32_t step : *reaching) {
      use.reaching.push_back(
          step == on_entry ? 0 : definition_by(variables_[use.variable], *events_[step].node));
    }
    std::ranges::sort(use.reaching);
    return use;
  }

  void add_parents(const Event& event) {
    if (!event.node) return;
    const Piece& piece = pieces_[event.piece];
    Node& node = nodes_[*event.node];
    if (event.kind == Event::Kind::decision && operands_node_.contains(event.piece)) {
      node.parents = {operands_node_.at(event.piece)};
      return;
    }
    for (const llvm::Value* decision : controllers_[piece.chain]) {
      const auto controller = predicate_node_.find(decision);
      if (controller != predicate_node_.end()) node.control_parents.push_back(controller->second);
    }
    sort_unique(node.control_parents);
    node.parents = node.control_parents;
    for (const unsigned index : real_uses(event)) {
      const Use& use = node.uses.emplace_back(
          index < piece.uses.size()
              ? local_use(piece.uses[index], event.reaching[index])
              : memory_use(*event.reads[index - piece.uses.size()], event.reaching[index]));
      for (const Definition definition : use.reaching) {
        if (definition != 0)
          node.parents.push_back(variables_[use.variable].definitions[definition - 1]);
      }
    }
    if (event.loop) std::ranges::replace(node.parents, *event.node, *event.loop);
    sort_unique(node.parents);
  }

  /// In `return a < b`, the statement depends on the comparison although nothing branches.
  void add_nested_conditions() {
    llvm::DenseMap<const Site*, NodeId> last_node;
    for (unsigned piece = 0; piece < pieces_.size(); ++piece) {
      last_node[pieces_[piece].site] = graph_.main_node[piece];
    }
    for (unsigned piece = 0; piece < pieces_.size(); ++piece) {
      const auto outer = last_node.find(pieces_[piece].site->enclosing);
      if (!pieces_[piece].decides || outer == last_node.end()) continue;
      Node& node = nodes_[outer->second];
      if (node.kind != Node::Kind::statement || outer->second < graph_.main_node[piece] ||
          node.control_parents.size() >= most_listed_parents) {
        continue;
      }
      for (std::vector<NodeId>* parents : {&node.parents, &node.control_parents}) {
        parents->push_back(graph_.main_node[piece]);
        sort_unique(*parents);
      }
    }
  }

  bool always_precedes(NodeId first, NodeId second) const {
    const llvm::BasicBlock* block = block_at(graph_.firings[first].at);
    const llvm::BasicBlock* other = block_at(graph_.firings[second].at);
    return block == other ? first < second : tree_.dominates(block, other);
  }

  /// Only what can vary, and what some child looks at, takes up bits.
  void choose_fields() {
    std::vector<bool> has_children(nodes_.size());
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      for (const NodeId parent : nodes_[id].parents) {
        has_children[parent] = true;
        if (!nodes_[parent].kept && !always_precedes(parent, id))
          nodes_[parent].kept = field_for(1);
      }
    }
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      if (!has_children[id]) nodes_[id].kept.reset();
      for (Use& use : nodes_[id].uses) {
        if (use.reaching.size() == 1) continue;
        Variable& variable = variables_[use.variable];
        variable.last_definition = field_for(variable.definitions.size());
        if (has_children[id]) use.kept = variable.last_definition;
      }
    }
  }

  const Body& body_;
  const std::vector<Object>& objects_;
  const std::vector<Piece>& pieces_;
  llvm::DominatorTree tree_;
  std::vector<SmallVector<const llvm::Value*, 2>> controllers_;
  Graph graph_;
  std::vector<Node>& nodes_;
  std::vector<Variable>& variables_;
  std::vector<Event> events_;
  std::vector<Step> steps_;  ///< One for each event.
  llvm::DenseMap<unsigned, NodeId> operands_node_;
  llvm::DenseMap<const llvm::Value*, NodeId> predicate_node_;
  llvm::DenseMap<unsigned, std::uint32_t> variable_of_;
};

}  // namespace

Callee callee_named(llvm::StringRef linkage_name) {
  // Callers name the complete-object constructor or destructor; the other one has the code.
  return content_hash(replace_all(replace_all(linkage_name, "C1E", "C2E"), "D1E", "D2E"));
}

Graph build_graph(llvm::Function& code, const Body& body, const Pieces& pieces,
                  const SourceMap& source) {
  return Builder(code, body, pieces, source).take();
}

}  // namespace culprit::plugin
