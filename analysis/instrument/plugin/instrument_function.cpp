#include "analysis/instrument/plugin/instrument_function.h"

#include <llvm/IR/Function.h>

#include "analysis/instrument/plugin/live_bits.h"
#include "analysis/instrument/plugin/loop_probes.h"
#include "analysis/instrument/plugin/probe_calls.h"
#include "analysis/support/hash.h"

namespace culprit::plugin {
namespace {

/// Covers all that gives meaning to an observation, and no position.
std::uint64_t graph_hash(const Function& function) {
  Encoder encoder;
  encoder(function.file, function.role, function.variables, function.probes);
  for (const Node& node : function.nodes) {
    encoder(node.kind, node.parents, node.uses, node.defines, node.predicate, node.captures,
            node.kept);
  }
  return content_hash(encoder.take(), function.id);
}

}  // namespace

Function instrument_function(llvm::Function& code, Function identity, const SourceMap* source) {
  Body body;
  std::vector<PlannedProbe> probes(1);
  FrameLayout layout{0, {{}}, {}};
  Function function = std::move(identity);
  function.symbol = callee_named(code.getName());
  function.probes.resize(1);
  if (source != nullptr) {
    body = lay_out_body(code, *source);
    const Pieces pieces = find_pieces(body, *source);
    Graph graph = build_graph(code, body, pieces, *source);
    probes = plan_probes(graph, body, pieces);
    merge_into_loop_heads(graph.function, body, probes);
    layout = lay_out_frame(graph, probes);
    find_live_bits(code, body, probes, layout);
    function.syntax = source->syntax;
    function.variables = std::move(graph.function.variables);
    function.nodes = std::move(graph.function.nodes);
    function.probes = std::move(graph.function.probes);
    for (Node& node : function.nodes) {
      if (node.file == function.file) node.file.clear();
    }
  }
  function.id = graph_hash(function);
  insert_probes(code, function, body, probes, layout);
  mark_static_initialisers(code, function.id);
  return function;
}

}  // namespace culprit::plugin
