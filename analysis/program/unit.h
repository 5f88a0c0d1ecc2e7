// What the plugin knows about a translation unit.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "analysis/program/function.h"
#include "analysis/program/role.h"

namespace culprit {

/// A project file that went into a unit.
struct SourceFile {
  std::string path;
  std::uint64_t hash = 0;  ///< content_hash of its bytes.
  Classification classification;

  CULPRIT_FIELDS(path, hash, classification)
};

/// A definition that no probe watches: a variable with its initial value, or a function that is
/// neither product nor test code. A trace cannot tell whether a test depended on it.
struct Symbol {
  std::uint64_t name = 0;  ///< A hash of the name, and of the unit's path if the name is private.
  std::uint64_t content = 0;

  CULPRIT_FIELDS(name, content)
};

struct Unit {
  std::string source;
  std::vector<SourceFile> files;
  std::vector<FunctionId> functions;
  std::vector<Symbol> symbols;

  CULPRIT_FIELDS(source, files, functions, symbols)
};

/// The graphs of a project. A function that many units hold is kept once.
struct Program {
  /// By the content hash of the unit's encoding.
  std::map<std::uint64_t, Unit> units;
  std::unordered_map<FunctionId, std::shared_ptr<const Function>> functions;

  const Function* find(FunctionId id) const {
    const auto found = functions.find(id);
    return found == functions.end() ? nullptr : found->second.get();
  }
};

/// The section that carries units in object files. The linker joins the units end to end.
inline constexpr std::string_view unit_section = "culprit_units";

std::string encode_unit_section(const Unit& unit, const std::vector<Function>& functions);

/// Adds the section's units and returns their keys. Throws Error if the bytes are damaged.
std::vector<std::uint64_t> add_unit_section(Program& program, std::string_view bytes);

}  // namespace culprit
