// Test names: making them unique, and matching them against patterns.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "analysis/runner/testing/case.h"

namespace culprit {

/// In a name pattern only `*` and `?` are special, since test names are full of brackets.
std::string to_fnmatch(const std::string& pattern);

bool matches_any(const std::vector<std::string>& patterns, const std::string& name);

/// "name [place]", for cases that would otherwise have one name.
std::string qualified(const std::string& name, const std::string& place);
std::string unqualified(const std::string& name);

/// Takes the " #2" off a repeated name.
std::string without_number(const std::string& name);

/// Qualifies namesakes by their programs, and numbers those of one program.
void make_unique_in_command(std::vector<Case>& cases);

/// Qualifies namesakes by their commands. `settled` has the names of cases that did not run.
void make_unique_in_project(std::vector<Case>& cases,
                            const std::map<std::string, std::set<std::string>>& settled);

}  // namespace culprit
