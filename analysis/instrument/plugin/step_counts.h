// What experiments count while a program runs.
#pragma once

namespace llvm {
class Function;
}

namespace culprit::plugin {

/// Counts a step at each call of the function and at each turn of its loops, so that a change that
/// makes it run for ever is cut short.
void count_steps(llvm::Function& code);

/// Counts the function's calls as assertions, so that a change that ends a script early is noticed.
void count_assertions(llvm::Function& code);

}  // namespace culprit::plugin
