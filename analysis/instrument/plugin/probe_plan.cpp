#include "analysis/instrument/plugin/probe_plan.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

#include "analysis/instrument/plugin/limits.h"
#include "analysis/runtime/probe_format.h"

namespace culprit::plugin {
namespace {

/// Zero if the value cannot be shown as that type.
std::uint8_t bits_of(const llvm::Value& value, Scalar type) {
  const llvm::Type* stored = value.getType();
  if (type == Scalar::floating) return stored->isFloatTy() ? 32 : stored->isDoubleTy() ? 64 : 0;
  if (type == Scalar::pointer) return stored->isPointerTy() ? 64 : 0;
  const unsigned bits = stored->isIntegerTy() ? stored->getIntegerBitWidth() : 0;
  return bits <= 64 ? bits : 0;
}

bool may_divide_by_zero(const llvm::Instruction& instruction) {
  return instruction.isIntDivRem() && !llvm::isa<llvm::Constant>(instruction.getOperand(1));
}

class Planner {
 public:
  Planner(Graph& graph, const Body& body, const Pieces& pieces)
      : graph_(graph), function_(graph.function), body_(body), pieces_(pieces) {
    for (const Chain& chain : body.chains) {
      plan_chain(chain);
      if (planned_.empty()) add_probe({}, {});
    }
  }

  std::vector<PlannedProbe> take() { return std::move(planned_); }

 private:
  void add_probe(Probe probe, PlannedProbe planned) {
    if (probe.current) announced_ = probe.current;
    function_.probes.push_back(std::move(probe));
    planned_.push_back(std::move(planned));
  }

  void end_run(unsigned at, std::optional<NodeId> current = {}) {
    if (run_.nodes.empty() && !current) return;
    // An earlier run may be using the frame's values until it ends.
    for (SavedValue& saved : planned_run_.values) {
      if (saved.at <= run_start_) saved.at = at;
    }
    if (planned_run_.compares()) {
      for (const NodeId node : run_.nodes) {
        for (Capture& capture : function_.nodes[node].captures) {
          const bool is_operand =
              capture.kind == Capture::Kind::left || capture.kind == Capture::Kind::right;
          if (!is_operand) capture.slot += 2;
        }
      }
    }
    run_.current = current;
    planned_run_.at = run_start_ = at;
    add_probe(std::exchange(run_, {}), std::exchange(planned_run_, {}));
  }

  void save(Node& node, const WantedValue& wanted) {
    const std::uint8_t bits = bits_of(*wanted.value, *wanted.operand.type);
    if (bits == 0) return;
    node.captures.push_back({wanted.kind, wanted.operand.name, *wanted.operand.type, bits,
                             static_cast<std::uint32_t>(planned_run_.values.size())});
    planned_run_.values.push_back(
        {wanted.value, wanted.at,
         static_cast<std::uint8_t>(wanted.operand.type == Scalar::pointer ? 0 : (bits + 7) / 8)});
  }

  /// Constants are left out, since the source shows them.
  llvm::SmallVector<const WantedValue*, 4> worth_saving(NodeId id) const {
    const Firing& firing = graph_.firings[id];
    const Node& main = function_.nodes[graph_.main_node[firing.piece]];
    llvm::SmallVector<const WantedValue*, 4> chosen;
    const WantedValue* result = nullptr;
    for (const WantedValue& wanted : pieces_.pieces[firing.piece].values) {
      const std::string& name = wanted.operand.name;
      if (wanted.at > firing.at || !wanted.operand.type ||
          llvm::isa<llvm::Constant>(wanted.value)) {
        continue;
      }
      if (wanted.kind != Capture::Kind::operand) {
        if (wanted.kind == Capture::Kind::returned || !name.empty()) result = &wanted;
        continue;
      }
      // A pointer that was followed was not null; one that is passed on may be.
      if (wanted.operand.type == Scalar::pointer && pieces_.pieces[firing.piece].calls.empty())
        continue;
      const bool compared =
          main.predicate && (name == main.predicate->left || name == main.predicate->right);
      const bool repeated =
          llvm::any_of(chosen, [&](auto* other) { return other->operand.name == name; });
      if (!name.empty() && !compared && !repeated && chosen.size() < most_captured_operands) {
        chosen.push_back(&wanted);
      }
    }
    const bool is_operand = result != nullptr && llvm::any_of(chosen, [&](auto* operand) {
                              return operand->value == result->value;
                            });
    if (result != nullptr && !is_operand) chosen.push_back(result);
    return chosen;
  }

  void add_test(Node& node, const Firing& firing) {
    llvm::Instruction* decision = body_.instructions[pieces_.pieces[firing.piece].last];
    const Test& test =
        planned_run_.test.emplace(describe_test(*decision, body_.decisions.at(decision)));
    if (test.predicate.kind == Predicate::Kind::truth) return;
    if (planned_run_.compares()) {
      node.captures.push_back({Capture::Kind::left, test.predicate.left, test.shown_type, 64, 0});
      node.captures.push_back({Capture::Kind::right, test.predicate.right, test.shown_type, 64, 1});
      return;
    }
    save(node, {test.left, firing.at, Capture::Kind::left, {test.predicate.left, test.shown_type}});
    if (test.right == nullptr) return;
    save(node,
         {test.right, firing.at, Capture::Kind::right, {test.predicate.right, test.shown_type}});
  }

  void add_node(NodeId id) {
    Node& node = function_.nodes[id];
    const Firing& firing = graph_.firings[id];
    const bool is_first = node.kind != Node::Kind::loop && !has_operands_node(id);
    const auto wanted = is_first ? worth_saving(id) : llvm::SmallVector<const WantedValue*, 4>();
    const bool is_full = run_.nodes.size() >= most_nodes_per_run ||
                         planned_run_.values.size() + wanted.size() + 2 > culprit_most_probe_values;
    if (node.kind != Node::Kind::loop && (planned_run_.test || is_full)) end_run(firing.at);
    run_.nodes.push_back(id);
    for (const WantedValue* value : wanted) save(node, *value);
    if (node.predicate) add_test(node, firing);
    announced_ = graph_.main_node[firing.piece];
  }

  bool has_operands_node(NodeId id) const {
    const Node& node = function_.nodes[id];
    return node.predicate && node.parents.size() == 1 && node.control_parents.empty();
  }

  void add_accesses(unsigned piece, unsigned at) {
    const auto& accesses = pieces_.pieces[piece].accesses;
    const auto* access = std::ranges::lower_bound(accesses, at, {}, &MemoryAccess::at);
    if (access == accesses.end() || access->at != at) return;
    add_probe({.kind = access->is_write ? Probe::Kind::write : Probe::Kind::read,
               .nodes = run_.nodes,
               .current = graph_.main_node[piece],
               .name = access->name},
              {.at = at});
  }

  void plan_chain(const Chain& chain) {
    announced_.reset();
    for (unsigned at = chain.begin; at < chain.end; ++at) {
      for (; next_node_ < graph_.firings.size() && graph_.firings[next_node_].at == at;
           ++next_node_) {
        add_node(next_node_);
      }
      if (planned_run_.test) end_run(at);
      const llvm::Instruction& instruction = *body_.instructions[at];
      const std::optional<unsigned> piece = pieces_.piece_at[at];
      if (leaves_function(instruction) || may_divide_by_zero(instruction)) {
        const bool is_news =
            piece && (announced_ != graph_.main_node[*piece] || !run_.nodes.empty());
        end_run(at, is_news ? std::optional(graph_.main_node[*piece]) : std::nullopt);
      }
      if (piece) add_accesses(*piece, at);
    }
    end_run(chain.end - 1);
  }

  Graph& graph_;
  Function& function_;
  const Body& body_;
  const Pieces& pieces_;
  std::vector<PlannedProbe> planned_;
  NodeId next_node_ = 0;
  Probe run_;
  PlannedProbe planned_run_;
  unsigned run_start_ = 0;
  /// The node that a crash here would already be put down to.
  std::optional<NodeId> announced_;
};

}  // namespace

std::vector<PlannedProbe> plan_probes(Graph& graph, const Body& body, const Pieces& pieces) {
  return Planner(graph, body, pieces).take();
}

}  // namespace culprit::plugin
