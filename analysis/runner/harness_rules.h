// What culprit.toml says about dividing a test command into cases.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace culprit {

struct HarnessRules {};

/// The keys of a [harness] table. A [[test]] table takes them too.
std::span<const std::string_view> harness_keys();

/// Throws Error if the value is not valid for the key.
void set_harness_key(HarnessRules& rules, std::string_view key, const std::string& value);

}  // namespace culprit
