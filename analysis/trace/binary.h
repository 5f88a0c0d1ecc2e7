// Reads the graphs that programs and libraries carry.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/program/unit.h"
#include "analysis/support/files.h"

namespace culprit {

/// Adds the file's units and returns their keys: none if it is not an instrumented ELF file.
/// Throws an Error that names the file if its graphs are damaged.
std::vector<std::uint64_t> add_binary(Program& program, const fs::path& binary);

}  // namespace culprit
