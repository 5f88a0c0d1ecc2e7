// A small program, built with the real plugin, whose runs are read back as traces.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/ppdg/decoder.h"
#include "analysis/trace/log_reader.h"
#include "tests/support/scratch.h"

namespace culprit::test {

struct TracedRun {
  Output output;
  std::vector<Segment> segments;
  Trace trace;  ///< Of all the segments.
  std::uintmax_t log_size = 0;
};

class Traced {
 public:
  /// Compiles all the C or C++ files into ./program, with LLVM's verifier on. Throws on failure.
  explicit Traced(const std::map<std::string, std::string>& files, const std::string& flags = "");

  /// `arguments` are for sh.
  TracedRun run(const std::string& arguments = "");

  const Function& function(const std::string& name) const;

  /// A node's name as the paper writes it, such as "3", "D3" or "L4". A line that ends in a comment
  /// is named by the comment, and several nodes of one kind on a line get a, b, c.
  std::string name_of(const Function& function, NodeId node) const;

  /// "4 | 2 3 L4" for each node.
  std::vector<std::string> dependences(const std::string& function) const;

  /// "3: a < m" for each state, in order of first occurrence, with how often it occurred.
  std::vector<std::pair<std::string, std::uint64_t>> states(const Trace& trace);

  std::string environment;  ///< Assignments for sh.
  Scratch scratch;
  Program program;
  Catalog catalog;
  TraceDecoder decoder{program, catalog};
};

}  // namespace culprit::test
