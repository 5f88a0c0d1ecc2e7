// What the syntax tree knows and the IR has lost, looked up by an instruction's debug location.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/program/function.h"

namespace clang {
class Decl;
class FunctionDecl;
}  // namespace clang

namespace llvm {
class Instruction;
}

namespace culprit::plugin {

class ProjectFiles;

/// A simple condition: a comparison, a test against zero, or what a switch selects on.
struct Condition {
  Predicate::Kind kind = Predicate::Kind::truth;
  std::string text;
  std::string left;
  std::string right;
  Scalar type = Scalar::signed_integer;  ///< In which the operands are compared.
  std::optional<Scalar> left_type;       ///< As written, before promotion.
  /// The IR computes the opposite of the text, as for a != that C++20 derives from ==.
  bool negated = false;
  std::map<std::int64_t, std::string> case_labels;
};

/// A statement or a simple condition. All that one macro's body holds is one site.
struct Site {
  std::string file;
  Range range;
  std::uint32_t syntax = 0;
  const Site* enclosing = nullptr;
  std::vector<Condition> conditions;  ///< In order of evaluation.
  llvm::SmallPtrSet<const clang::Decl*, 2> declared;
  /// Variables that a callee could change if it were given their address.
  llvm::SmallPtrSet<const clang::Decl*, 2> exposed;
  std::vector<Mention> mentions;
  bool declares_static = false;
};

/// Something that is read or written.
struct Operand {
  std::string name;
  std::optional<Scalar> type;
};

/// All that shares one debug location.
struct Token {
  Site* site = nullptr;
  bool is_jump = false;
  bool is_comparison = false;
  llvm::SmallVector<Operand, 1> memory_reads;  ///< In order of evaluation.
  llvm::SmallVector<Operand, 1> memory_writes;
};

struct SourceMap {
  std::vector<Syntax> syntax;
  std::deque<Site> sites;
  llvm::DenseMap<std::uint64_t, Token> tokens;
  /// The local variables and parameters that the user declared.
  llvm::DenseMap<const clang::Decl*, Operand> locals;
  llvm::SmallPtrSet<const clang::Decl*, 4> parameters;
  std::optional<Scalar> result_type;

  /// Null for code that the compiler made up.
  const Token* token_of(const llvm::Instruction& instruction) const;

  static std::uint64_t key(llvm::StringRef file, unsigned line, unsigned column);
};

SourceMap map_source(const clang::FunctionDecl& function, ProjectFiles& files);

}  // namespace culprit::plugin
