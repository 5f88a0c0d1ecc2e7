#include "analysis/runner/config/role_rules.h"

#include "analysis/support/words.h"

namespace culprit {

std::vector<std::string> submodules(const fs::path& root) {
  std::vector<std::string> paths;
  if (!fs::is_regular_file(root / ".gitmodules")) return paths;
  for (const std::string& line : split(read_file(root / ".gitmodules"), "\n")) {
    const std::vector<std::string> sides = split(line, "=");
    if (sides.size() == 2 && trim(sides[0]) == "path") {
      paths.emplace_back(trim(sides[1], " \t\r\""));
    }
  }
  return paths;
}

std::vector<RoleRule> role_rules(const fs::path& root, const Config& config) {
  std::vector<RoleRule> rules;
  for (const std::string& path : submodules(root)) {
    if (names_tests(lower(path))) continue;
    rules.push_back({Role::vendored, "/" + path, "in the Git submodule " + path});
  }
  rules.insert(rules.end(), config.roles.begin(), config.roles.end());
  return rules;
}

}  // namespace culprit
