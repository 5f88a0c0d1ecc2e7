#include "analysis/pipeline/binaries.h"

#include <algorithm>
#include <ranges>

#include "analysis/pipeline/checkout.h"
#include "analysis/trace/binary.h"

namespace culprit {
namespace {

/// The functions that cannot have moved, and so need not be decoded again.
Program unmoved_functions(const Program& earlier, const FileHashes& files) {
  const auto is_unchanged = [&](const SourceFile& file) {
    const auto now = files.find(file.path);
    return now != files.end() && now->second == file.hash;
  };
  Program unmoved;
  for (const Unit& unit : earlier.units | std::views::values) {
    if (!std::ranges::all_of(unit.files, is_unchanged)) continue;
    for (const FunctionId id : unit.functions)
      unmoved.functions.insert(*earlier.functions.find(id));
  }
  return unmoved;
}

}  // namespace

void add_binaries(Snapshot& snapshot, const std::vector<fs::path>& files, const Snapshot& earlier,
                  const Monitor& monitor) {
  // The first copy of a function is kept, and the newest binary knows best where it now stands.
  std::multimap<fs::file_time_type, std::string, std::greater<>> newest_first;
  for (const fs::path& file : files) {
    std::error_code gone;
    const fs::path real = fs::canonical(file, gone);
    if (!gone) newest_first.emplace(fs::last_write_time(real, gone), real);
  }
  // An imported graph is only someone's word for what its id stands for.
  Program read = earlier.manifest.reusable
                     ? unmoved_functions(earlier.program, snapshot.manifest.files)
                     : Program();
  for (const std::string& path : newest_first | std::views::values) {
    monitor.throw_if_cancelled();
    const auto [entry, added] = snapshot.manifest.binaries.try_emplace(path, file_stamp(path));
    if (!added) continue;
    std::vector<std::uint64_t>& units = entry->second.units;
    const auto known = earlier.manifest.binaries.find(path);
    if (known != earlier.manifest.binaries.end() && known->second.stamp == entry->second.stamp) {
      units = known->second.units;
      copy_units(earlier.program, units, snapshot.program);
    } else {
      units = add_binary(read, path);
      copy_units(read, units, snapshot.program);
      std::ranges::sort(units);
      units.erase(std::ranges::unique(units).begin(), units.end());
    }
  }
}

void add_binaries_of_tests(Snapshot& snapshot, const Monitor& monitor) {
  std::map<std::string, std::string> real_paths;
  std::vector<fs::path> missing;
  for (auto& [name, kept] : snapshot.tests) {
    for (std::string& binary : kept.result.binaries) {
      if (snapshot.manifest.binaries.contains(binary)) continue;
      const auto [entry, added] = real_paths.try_emplace(binary);
      std::error_code gone;
      if (added) entry->second = missing.emplace_back(fs::weakly_canonical(binary, gone));
      binary = entry->second;
    }
  }
  add_binaries(snapshot, missing, {}, monitor);
}

bool has_product_code(const Program& program) {
  return std::ranges::any_of(program.functions,
                             [](const auto& entry) { return entry.second->role == Role::product; });
}

bool traces_product_code(const Snapshot& snapshot, const Catalog& catalog) {
  for (const auto& [name, kept] : snapshot.tests) {
    if (kept.hidden || !kept.result.trace) continue;
    for (const Visit& visit : unpack(*kept.result.trace, catalog.size()).visits) {
      const Function* function = snapshot.program.find(catalog[visit.observation].function);
      if (function != nullptr && function->role == Role::product) return true;
    }
  }
  return false;
}

}  // namespace culprit
