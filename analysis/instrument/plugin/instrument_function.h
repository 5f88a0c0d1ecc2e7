// Builds one function's graph and adds its probes.
#pragma once

#include <cstdint>

#include "analysis/instrument/plugin/source_map.h"

namespace llvm {
class Function;
}

namespace culprit::plugin {

/// `identity` has the function's name, place and role, and as its id a hash of its code.
/// Without a source map, only the function's entry is noted.
Function instrument_function(llvm::Function& code, Function identity, const SourceMap* source);

}  // namespace culprit::plugin
