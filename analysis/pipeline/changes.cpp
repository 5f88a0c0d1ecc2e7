#include "analysis/pipeline/changes.h"

#include <dlfcn.h>

#include <algorithm>
#include <unordered_map>

namespace culprit {
namespace {

using Keys = std::vector<std::uint64_t>;

std::set<std::string> differing_paths(const FileHashes& before, const FileHashes& after) {
  std::vector<std::pair<std::string, std::uint64_t>> different;
  std::ranges::set_symmetric_difference(before, after, std::back_inserter(different));
  std::set<std::string> paths;
  for (auto& [path, hash] : different) paths.insert(std::move(path));
  return paths;
}

Keys without(const Keys& keys, const Keys& others) {
  Keys rest;
  std::ranges::set_difference(keys, others, std::back_inserter(rest));
  return rest;
}

std::map<std::string, Role> compiled_files(const Program& program) {
  std::map<std::string, Role> roles;
  for (const auto& [key, unit] : program.units) {
    for (const SourceFile& file : unit.files) roles[file.path] = file.classification.role;
  }
  return roles;
}

/// What some units define.
struct Contents {
  Contents(const Program& program, const Keys& keys) {
    for (const std::uint64_t key : keys) {
      const Unit& unit = program.units.at(key);
      sources.insert(unit.source);
      functions.insert(unit.functions.begin(), unit.functions.end());
      for (const Symbol& symbol : unit.symbols) {
        Keys& contents = symbols[symbol.name];
        const auto place = std::ranges::lower_bound(contents, symbol.content);
        if (place == contents.end() || *place != symbol.content) {
          contents.insert(place, symbol.content);
        }
      }
    }
  }

  std::set<std::string> sources;
  std::unordered_set<FunctionId> functions;
  std::unordered_map<std::uint64_t, Keys> symbols;
};

// A symbol that comes or goes does so with a change in whatever refers to it.
bool symbols_differ(const Contents& before, const Contents& after) {
  return std::ranges::any_of(after.symbols, [&](const auto& symbol) {
    const auto old = before.symbols.find(symbol.first);
    return old != before.symbols.end() && old->second != symbol.second;
  });
}

/// Unchanged callers of a system library's function would now call this one.
bool replaces_library_function(const Function& function) {
  return function.name.starts_with("operator new") ||
         function.name.starts_with("operator delete") ||
         dlsym(RTLD_DEFAULT, function.name.c_str()) != nullptr;
}

BinaryChange compare(const Program& old_program, const Keys& old_units, const Program& new_program,
                     const Keys& new_units) {
  const Contents before(old_program, old_units);
  const Contents after(new_program, new_units);
  BinaryChange change{.unwatched =
                          before.sources != after.sources || symbols_differ(before, after)};

  std::set<std::pair<std::string_view, std::string_view>> old_names;
  for (const FunctionId id : before.functions) {
    old_names.emplace(old_program.find(id)->name, old_program.find(id)->file);
  }
  std::set<std::string_view> rewritten;
  std::set<std::string_view> introduced;
  for (const FunctionId id : after.functions) {
    if (before.functions.contains(id)) continue;
    const Function& function = *new_program.find(id);
    rewritten.insert(function.name);
    if (old_names.contains({function.name, function.file})) continue;
    introduced.insert(function.name);
    change.new_tests |= function.role == Role::test;
    change.unwatched |= replaces_library_function(function);
  }

  const Contents replaced(old_program, without(old_units, new_units));
  const Contents replacing(new_program, without(new_units, old_units));
  for (const FunctionId id : before.functions) {
    const Function& function = *old_program.find(id);
    const bool gone = !after.functions.contains(id);
    // The linker keeps one of several definitions: the strong one, or any of an inline function's.
    const bool displaced = introduced.contains(function.name) ||
                           (rewritten.contains(function.name) && replaced.functions.contains(id) &&
                            !replacing.functions.contains(id));
    if (gone || displaced) change.functions.insert(id);
    change.unwatched |= gone && function.probes.empty() && rewritten.contains(function.name);
  }
  return change;
}

std::optional<std::string> change_outside_code(const Snapshot& before, const Snapshot& after,
                                               const std::set<std::string>& paths) {
  if (before.manifest.configure_arguments != after.manifest.configure_arguments) {
    return "the build's options changed";
  }
  const auto old_roles = compiled_files(before.program);
  const auto new_roles = compiled_files(after.program);
  for (const auto& [path, role] : new_roles) {
    const auto old = old_roles.find(path);
    if (old != old_roles.end() && old->second != role) {
      return path + " is now " + std::string(to_string(role)) + " code";
    }
  }
  const auto products = differing_paths(before.manifest.products, after.manifest.products);
  for (const std::set<std::string>* changed : {&paths, &products}) {
    for (const std::string& path : *changed) {
      if (!old_roles.contains(path) && !new_roles.contains(path)) return path + " changed";
    }
  }
  if (before.manifest.layout != after.manifest.layout) {
    return "a folder, a link or a file's permissions changed";
  }
  return std::nullopt;
}

bool is_shared_library(const fs::path& binary) {
  const std::string name = binary.filename();
  return name.ends_with(".so") || name.find(".so.") != std::string::npos;
}

}  // namespace

BuildChanges find_changes(const Snapshot& before, const Snapshot& after) {
  BuildChanges changes{.files = differing_paths(before.manifest.files, after.manifest.files)};
  changes.everything = change_outside_code(before, after, changes.files);

  std::set<std::string> ran;
  for (const auto& [name, kept] : before.tests) {
    ran.insert(kept.result.binaries.begin(), kept.result.binaries.end());
  }
  for (const auto& [path, old] : before.manifest.binaries) {
    if (changes.everything) break;
    const auto now = after.manifest.binaries.find(path);
    if (now == after.manifest.binaries.end()) {
      changes.binaries[path].unwatched = true;
    } else if (now->second.units != old.units) {
      const BinaryChange& change = changes.binaries[path] =
          compare(before.program, old.units, after.program, now->second.units);
      if (!change.unwatched) continue;
      const std::string cause =
          "data, start-up code or untraced code changed in " + fs::path(path).filename().string();
      // A test may use a library's data, or run a program, and yet fire none of its probes.
      (is_shared_library(path) || !ran.contains(path) ? changes.everything
                                                      : changes.whole_program) = cause;
    }
  }
  return changes;
}

}  // namespace culprit
