// From pieces to the transformed dependence graph (Baah, Podgurski and Harrold, section 3.1).
#pragma once

#include "analysis/instrument/plugin/pieces.h"

namespace culprit::plugin {

/// Where a node's execution is counted: just before Body::instructions[at].
struct Firing {
  unsigned at = 0;
  unsigned piece = 0;
};

/// A read whose writer, if it is one of these, is part of a node's state.
struct TrackedRead {
  std::uint32_t variable = 0;
  /// The place of each write, and the Definition that it is.
  llvm::SmallVector<std::pair<unsigned, Definition>, 2> writes;
};

struct Graph {
  /// Fields have their widths, but no places yet.
  Function function;
  std::vector<Firing> firings;    ///< By node, which is also the order of execution.
  std::vector<NodeId> main_node;  ///< By piece: the statement or the predicate.
  llvm::DenseMap<unsigned, TrackedRead> tracked_reads;  ///< By place.
};

Callee callee_named(llvm::StringRef linkage_name);

Graph build_graph(llvm::Function& code, const Body& body, const Pieces& pieces,
                  const SourceMap& source);

}  // namespace culprit::plugin
