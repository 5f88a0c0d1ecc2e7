// Whose code a file holds. Only product code is ranked.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/support/codec.h"

namespace culprit {

enum class Role { product, test, vendored, generated, system, last = system };

std::string_view to_string(Role role);

/// Whether one of the words_of a name says "test".
bool names_tests(std::string_view word);

/// Whether a folder's name is one for examples, benchmarks or fuzzers.
bool names_extras(std::string_view folder);

/// Whether a name is that of a source file or a header.
bool is_c_or_cpp(std::string_view path);

/// Globs read as in .gitignore: `*` stays within a name and `**` spans folders, a glob without a
/// slash matches at any depth, and one that matches a folder matches all within it.
bool path_matches(std::string_view glob, std::string_view path);

/// A configured role for the paths that a glob matches. Of several that match, the last wins.
struct RoleRule {
  Role role = Role::product;
  std::string glob;
  std::string reason;  ///< For the user. It does not reach the plugin.
};

/// The rule that files which `original`, the user's own tree, lacks were made by the build.
RoleRule made_by_build(const std::string& original);

/// Reads "ROLE:GLOB", the form in which rules reach the compiler plugin.
RoleRule parse_role_rule(std::string_view text);
std::string to_string(const RoleRule& rule);

struct Classification {
  Role role = Role::product;
  std::string reason;

  CULPRIT_FIELDS(role, reason)
};

/// `path` is relative to the project's root and `text` is the file's content.
Classification classify(std::string_view path, std::string_view text,
                        const std::vector<RoleRule>& rules);

/// Whether a product's function is how its test scripts check things, as an interpreter's
/// `builtin_assert` is.
bool names_script_assertion(std::string_view function);

}  // namespace culprit
