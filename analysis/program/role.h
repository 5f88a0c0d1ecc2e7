// Whose code a file holds. Only product code is ranked.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/support/codec.h"

namespace culprit {

enum class Role { product, test, vendored, generated, system, last = system };

std::string_view to_string(Role role);

/// A configured role for the paths that a glob matches.
struct RoleRule {
  Role role = Role::product;
  std::string glob;
};

/// Reads "ROLE:GLOB", the form in which rules reach the compiler plugin.
RoleRule parse_role_rule(std::string_view text);

struct Classification {
  Role role = Role::product;
  std::string reason;

  CULPRIT_FIELDS(role, reason)
};

/// `path` is relative to the project's root and `text` is the file's content.
Classification classify(std::string_view path, std::string_view text,
                        const std::vector<RoleRule>& rules);

}  // namespace culprit
