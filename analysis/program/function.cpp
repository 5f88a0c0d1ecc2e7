#include "analysis/program/function.h"

#include <algorithm>

namespace culprit {
namespace {

void require_below(const std::vector<std::uint32_t>& indices, std::size_t size) {
  Decoder::require(std::ranges::all_of(indices, [&](std::uint32_t index) { return index < size; }));
}

void check(const std::optional<Field>& field) {
  Decoder::require(!field ||
                   (field->width <= 32 && field->shift + field->width <= 64 && field->shift < 64));
}

void check(const Function& function, const Node& node) {
  Decoder::require(node.syntax < function.syntax.size());
  Decoder::require(node.predicate.has_value() == (node.kind == Node::Kind::predicate));
  require_below(node.parents, function.nodes.size());
  require_below(node.control_parents, function.nodes.size());
  require_below(node.defines, function.variables.size());
  check(node.kept);
  for (const Use& use : node.uses) {
    Decoder::require(use.variable < function.variables.size());
    require_below(use.reaching, function.variables[use.variable].definitions.size() + 1);
    check(use.kept);
  }
  for (const Capture& capture : node.captures) {
    Decoder::require(capture.bits >= 1 && capture.bits <= 64);
  }
}

}  // namespace

Function decode_function(std::string_view bytes) {
  auto function = decode<Function>(bytes);
  // In preorder a parent comes first, so every walk up the tree ends.
  for (std::size_t i = 0; i < function.syntax.size(); ++i) {
    Decoder::require(function.syntax[i].parent < std::max<std::size_t>(i, 1));
  }
  for (const Variable& variable : function.variables) {
    require_below(variable.definitions, function.nodes.size());
    check(variable.last_definition);
  }
  for (const Node& node : function.nodes) check(function, node);
  for (const Probe& probe : function.probes) {
    require_below(probe.nodes, function.nodes.size());
    Decoder::require(!probe.current || *probe.current < function.nodes.size());
  }
  return function;
}

}  // namespace culprit
