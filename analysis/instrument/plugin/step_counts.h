// What a unit gets in place of probes when it is compiled for experiments.
#pragma once

namespace llvm {
class Function;
}

namespace culprit::plugin {

/// Counts a step at each call of the function and at each turn of its loops, so that a change that
/// makes it run for ever is cut short.
void count_steps(llvm::Function& code);

}  // namespace culprit::plugin
