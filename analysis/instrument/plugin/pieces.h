// Divides a body into pieces: what one site does within one chain, up to a decision.
//
// A statement with branches inside it becomes several pieces, much as CIL would split it.
#pragma once

#include <optional>
#include <vector>

#include "analysis/instrument/plugin/body.h"

namespace culprit::plugin {

/// A local variable, or all the memory that is reached by one path such as `this->items[]`.
struct Object {
  Variable::Kind kind = Variable::Kind::local;
  std::string name;
  /// Whether each write replaces all that earlier ones wrote.
  bool kills = true;
};

/// A load or store that goes through shadow memory.
struct MemoryAccess {
  unsigned at = 0;  ///< In Body::instructions.
  bool is_write = false;
  std::string name;
  /// Absent for a local whose address is taken: its dependences go through the variable.
  std::optional<unsigned> object;
};

struct WantedValue {
  llvm::Value* value = nullptr;
  unsigned at = 0;  ///< The first place at which it is known.
  Capture::Kind kind = Capture::Kind::operand;
  Operand operand;
};

struct Piece {
  const Site* site = nullptr;
  unsigned chain = 0;
  unsigned last = 0;
  /// It cannot be counted before this place, because its state is not known until then.
  unsigned not_before = 0;
  llvm::SmallVector<unsigned, 2> calls;
  llvm::SmallVector<unsigned, 2> uses;  ///< Local objects.
  llvm::SmallVector<unsigned, 1> definitions;
  llvm::SmallVector<MemoryAccess, 1> accesses;
  llvm::SmallVector<WantedValue, 2> values;
  /// Whether its last instruction is one of Body::decisions.
  bool decides = false;
};

struct Pieces {
  std::vector<Object> objects;
  std::vector<Piece> pieces;
  /// For each of Body::instructions.
  std::vector<std::optional<unsigned>> piece_at;
};

Pieces find_pieces(const Body& body, const SourceMap& source);

/// Whether other code may run, or the program may end, before the next instruction.
bool leaves_function(const llvm::Instruction& instruction);

}  // namespace culprit::plugin
