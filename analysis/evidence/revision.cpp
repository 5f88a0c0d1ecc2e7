#include "analysis/evidence/revision.h"

#include <algorithm>

#include "analysis/program/subtree.h"
#include "analysis/support/hash.h"

namespace culprit {
namespace {

struct Signed {
  NodeId node = 0;
  std::uint64_t signature = 0;
};

/// Statements and predicates only: whether the other nodes exist depends on the code around them.
std::vector<Signed> signatures(const Function& function) {
  std::vector<Signed> all;
  for (NodeId id = 0; id < function.nodes.size(); ++id) {
    const Node& node = function.nodes[id];
    if (node.kind == Node::Kind::operands || node.kind == Node::Kind::loop) continue;
    std::uint64_t signature = node.predicate ? 1 : 0;
    // A condition also changes when it is negated, or joined to another in a new way.
    const Syntax& around = function.syntax[function.syntax[node.syntax].parent];
    if (node.predicate) signature = content_hash(around.terminal, signature);
    for (const Syntax& construct : subtree_of(function, node)) {
      signature = content_hash(construct.terminal, content_hash(construct.kind, signature));
    }
    all.push_back({id, signature});
  }
  return all;
}

/// The pairs of a longest common subsequence, and then the pair of ends.
std::vector<std::pair<std::size_t, std::size_t>> common(const std::vector<Signed>& a,
                                                        const std::vector<Signed>& b) {
  constexpr std::size_t largest_table = 1 << 24;
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  const std::size_t width = b.size() + 1;
  if ((a.size() + 1) * width <= largest_table) {
    std::vector<std::uint16_t> lengths((a.size() + 1) * width);
    for (std::size_t i = a.size(); i-- > 0;) {
      for (std::size_t j = b.size(); j-- > 0;) {
        lengths[(i * width) + j] =
            a[i].signature == b[j].signature
                ? lengths[((i + 1) * width) + j + 1] + 1
                : std::max(lengths[((i + 1) * width) + j], lengths[(i * width) + j + 1]);
      }
    }
    for (std::size_t i = 0, j = 0; i < a.size() && j < b.size();) {
      if (a[i].signature == b[j].signature) {
        pairs.emplace_back(i++, j++);
      } else {
        ++(lengths[((i + 1) * width) + j] >= lengths[(i * width) + j + 1] ? i : j);
      }
    }
  }
  pairs.emplace_back(a.size(), b.size());
  return pairs;
}

}  // namespace

Revision compare_versions(const Function& before, const Function& now) {
  const std::vector<Signed> old_nodes = signatures(before);
  const std::vector<Signed> new_nodes = signatures(now);
  Revision revision{std::vector<Revision::Match>(now.nodes.size())};
  std::size_t i = 0;
  std::size_t j = 0;
  for (const auto& [old_end, new_end] : common(old_nodes, new_nodes)) {
    if (i < old_end && j == new_end) {
      if (j > 0) revision.nodes[new_nodes[j - 1].node].changed = true;
      if (j < new_nodes.size()) revision.nodes[new_nodes[j].node].changed = true;
    }
    const bool is_one_for_one = old_end - i == new_end - j;
    for (; j < new_end; ++j) {
      revision.nodes[new_nodes[j].node].changed = true;
      if (is_one_for_one) revision.nodes[new_nodes[j].node].before = old_nodes[i++].node;
    }
    if (new_end < new_nodes.size())
      revision.nodes[new_nodes[new_end].node].before = old_nodes[old_end].node;
    i = old_end + 1;
    j = new_end + 1;
  }
  return revision;
}

}  // namespace culprit
