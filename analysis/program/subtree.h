// The part of a function's syntax tree that a node stands for.
#pragma once

#include <span>

#include "analysis/program/function.h"

namespace culprit {

/// The tree is in preorder, so a subtree ends at the first construct whose parent is outside it.
inline std::span<const Syntax> subtree_of(const Function& function, const Node& node) {
  // A macro's node can hold a whole loop; its beginning is enough to know it by.
  constexpr std::size_t largest = 400;
  std::size_t end = node.syntax + 1;
  while (end < function.syntax.size() && function.syntax[end].parent >= node.syntax &&
         end - node.syntax < largest)
    ++end;
  return std::span(function.syntax).subspan(node.syntax, end - node.syntax);
}

}  // namespace culprit
