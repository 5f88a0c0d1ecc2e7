// Instruments a translation unit, while its syntax tree still exists, and embeds its graphs.
#pragma once

namespace llvm {
class Module;
}

namespace culprit::plugin {

class ProjectFiles;

void instrument_module(llvm::Module& module, ProjectFiles& files, bool counts_steps_only);

}  // namespace culprit::plugin
