#include "analysis/instrument/plugin/harness/harness.h"

namespace culprit::plugin {

void mark_harness(llvm::Function& /*function*/, const clang::FunctionDecl* /*declaration*/,
                  Role /*role*/) {}

}  // namespace culprit::plugin
