// A function's transformed dependence graph (Baah, Podgurski and Harrold, ISSTA 2008, section 3.1)
// and the probes that observe it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/program/role.h"
#include "analysis/program/source.h"

namespace culprit {

/// A hash of a function's file, name, code and graph, but not of its position: a trace stays
/// valid for as long as the ids in it exist.
using FunctionId = std::uint64_t;

/// An index into Function::nodes.
using NodeId = std::uint32_t;

/// One construct of the syntax tree, in preorder. The root is its own parent.
struct Syntax {
  std::string kind;      ///< Clang's name for it, such as "IfStmt".
  std::string terminal;  ///< Its operator, name or literal, if it has one.
  std::uint32_t parent = 0;

  CULPRIT_FIELDS(kind, terminal, parent)
};

/// Bits in the words that each call of the function keeps for its probes. They start as zero.
struct Field {
  std::uint32_t word = 0;
  std::uint8_t shift = 0;
  std::uint8_t width = 0;

  CULPRIT_FIELDS(word, shift, width)
};

/// Names the node that last defined a variable: 0 stands for none in this call, as for a
/// parameter or for memory that was written elsewhere, and i for Variable::definitions[i - 1].
using Definition = std::uint32_t;

struct Variable {
  enum class Kind { local, parameter, memory, last = memory };

  std::string name;  ///< As the user wrote it; empty if a macro hides it.
  Kind kind = Kind::local;
  std::vector<NodeId> definitions;
  std::optional<Field> last_definition;  ///< Absent if every use has only one possible definition.

  CULPRIT_FIELDS(name, kind, definitions, last_definition)
};

struct Use {
  std::uint32_t variable = 0;
  /// The definitions that may reach here; empty if there are too many to list.
  std::vector<Definition> reaching;
  /// Holds this part of the node's state for its children.
  std::optional<Field> kept;

  CULPRIT_FIELDS(variable, reaching, kept)
};

enum class Scalar {
  signed_integer,
  unsigned_integer,
  boolean,
  character,
  floating,
  pointer,
  last = pointer
};

/// A value that a probe keeps when it first meets a configuration.
struct Capture {
  enum class Kind { operand, assigned, returned, left, right, last = right };

  Kind kind = Kind::operand;
  std::string name;
  Scalar type = Scalar::signed_integer;
  std::uint8_t bits = 0;
  std::uint32_t slot = 0;  ///< Its place among the probe's values.

  CULPRIT_FIELDS(kind, name, type, bits, slot)
};

/// The outcomes of a comparison. Those of a switch index Predicate::labels.
enum Outcome : std::uint32_t { outcome_less, outcome_equal, outcome_greater, outcome_unordered };

struct Predicate {
  /// `truth` compares a boolean with false. `identity` compares pointers, and has outcome_less
  /// stand for "different".
  enum class Kind { order, identity, truth, selection, last = selection };

  Kind kind = Kind::order;
  std::string left;
  std::string right;
  std::vector<std::string> labels;

  CULPRIT_FIELDS(kind, left, right, labels)
};

/// A macro, constant or constant table that a node uses, and where the project defines it.
struct Mention {
  std::string name;
  SourceLine definition;

  CULPRIT_FIELDS(name, definition)
};

/// A hash of a function's linkage name, or 0 for whatever a pointer leads to.
using Callee = std::uint64_t;

struct Node {
  enum class Kind {
    statement,  ///< Its state is its data context, or just "executed" if it uses nothing.
    operands,   ///< The data half of a split predicate: D3 in the paper.
    predicate,  ///< Its state is its outcome.
    loop,       ///< Stands in for a self-loop: L4 in the paper.
    last = loop
  };

  Kind kind = Kind::statement;
  std::string file;  ///< Empty if it is the function's.
  Range range;
  std::uint32_t syntax = 0;
  std::vector<NodeId> parents;  ///< Sorted.
  std::vector<NodeId> control_parents;
  std::vector<Use> uses;
  std::vector<std::uint32_t> defines;  ///< Local variables; shadow memory tracks the rest.
  std::optional<Predicate> predicate;
  std::vector<Capture> captures;
  std::vector<Callee> callees;  ///< Those that may be product code.
  std::vector<Mention> mentions;
  /// Holds the outcome plus one. Absent if no child needs telling that the node has run.
  std::optional<Field> kept;

  CULPRIT_FIELDS(kind, file, range, syntax, parents, control_parents, uses, defines, predicate,
                 captures, callees, mentions, kept)
};

struct Probe {
  enum class Kind { run, read, write, last = write };

  Kind kind = Kind::run;
  /// What has executed since the last run, in order. A run counts these nodes, and at most one of
  /// them is a predicate. A read or write only shows them, in case the run is never finished.
  std::vector<NodeId> nodes;
  /// The node that is about to access memory or call, and may not return from that.
  std::optional<NodeId> current;
  /// The words of which a run's key is made.
  std::vector<std::uint32_t> words;
  /// What a read or write accesses.
  std::string name;

  CULPRIT_FIELDS(kind, nodes, current, words, name)
};

/// Test code has no nodes, and one probe that notes its entry.
struct Function {
  FunctionId id = 0;
  Callee symbol = 0;
  std::string name;  ///< Qualified, without template arguments or parameters.
  std::string file;
  Range range;
  Role role = Role::product;
  std::vector<Syntax> syntax;
  std::vector<Variable> variables;
  std::vector<Node> nodes;
  std::vector<Probe> probes;

  const std::string& file_of(const Node& node) const {
    return node.file.empty() ? file : node.file;
  }

  CULPRIT_FIELDS(id, symbol, name, file, range, role, syntax, variables, nodes, probes)
};

/// Undoes encode(function) and checks every index, so that users of the result need not.
/// Throws Error if the bytes are damaged.
Function decode_function(std::string_view bytes);

}  // namespace culprit
