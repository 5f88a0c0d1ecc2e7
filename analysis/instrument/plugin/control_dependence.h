// Control dependence from post-dominators (Ferrante, Ottenstein and Warren, 1987).
#pragma once

#include "analysis/instrument/plugin/body.h"

namespace culprit::plugin {

/// For each chain, the keys of Body::decisions that directly control whether it runs.
/// Exceptions are ignored, or every statement would depend on each call before it.
std::vector<llvm::SmallVector<const llvm::Value*, 2>> find_controllers(const Body& body,
                                                                       const SourceMap& source);

}  // namespace culprit::plugin
