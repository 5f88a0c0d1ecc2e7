// Hashes of what code does, which ignore where it is: its lines and the project's folder.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <string>

namespace llvm {
class Constant;
class Function;
class GlobalVariable;
class Type;
}  // namespace llvm

namespace culprit::plugin {

class Fingerprinter {
 public:
  explicit Fingerprinter(std::string root) : root_(std::move(root)) {}

  /// Includes the literals that the function uses, and the names of all else that it refers to.
  std::uint64_t of(const llvm::Function& function);
  std::uint64_t of(const llvm::GlobalVariable& variable);

 private:
  std::uint64_t of_constant(const llvm::Constant& constant);
  std::uint64_t of_type(const llvm::Type& type);
  std::uint64_t of_text(llvm::StringRef text) const;

  std::string root_;
  llvm::DenseMap<const void*, std::uint64_t> known_;
};

}  // namespace culprit::plugin
