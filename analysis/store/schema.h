// The store's tables, and how older stores come to have them. docs/formats.md describes both.
#pragma once

#include <span>

#include "analysis/store/database.h"

namespace culprit {

/// Step n turns a store of format n into one of format n + 1. An empty file has format 0.
std::span<const char* const> schema_steps();

/// Applies the steps that the database lacks, all or none. Throws Error if it is newer than they.
void migrate(const Database& database, std::span<const char* const> steps = schema_steps());

}  // namespace culprit
