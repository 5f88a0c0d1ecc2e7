#include "analysis/store/bundle.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "analysis/support/hash.h"
#include "analysis/trace/events.h"

namespace culprit {
namespace {

namespace limits = bundle_limits;

struct BundledTest {
  std::string name;
  std::string command;
  Verdict verdict = Verdict::passed;
  std::string message;
  std::optional<SourceLine> failure;
  std::optional<SourceLine> definition;
  bool disputed = false;
  bool has_trace = false;
  std::vector<std::uint32_t> binaries;

  CULPRIT_FIELDS(name, command, verdict, message, failure, definition, disputed, has_trace,
                 binaries)
};

bool is_plain_relative(std::string_view path) {
  constexpr std::size_t longest_path = 4096;
  const auto is_name = [](auto part) {
    const std::string_view name(part.begin(), part.end());
    return !name.empty() && name != "." && name != ".." && name.find('\0') == name.npos;
  };
  return !path.empty() && path.size() <= longest_path &&
         std::ranges::all_of(std::views::split(path, '/'), is_name);
}

bool is_in_project(const Function& function) {
  return is_plain_relative(function.file) && std::ranges::all_of(function.nodes, [](auto& node) {
           return node.file.empty() || is_plain_relative(node.file);
         });
}

std::optional<SourceLine> if_in_project(const std::optional<SourceLine>& line) {
  return line && is_plain_relative(line->file) ? line : std::nullopt;
}

Unit portable(Unit unit, const Program& program) {
  if (!is_plain_relative(unit.source)) unit.source.clear();
  std::erase_if(unit.files, [](const SourceFile& file) { return !is_plain_relative(file.path); });
  std::erase_if(unit.functions, [&](FunctionId id) { return !is_in_project(*program.find(id)); });
  unit.symbols.clear();  // They only serve to choose the tests to run again.
  return unit;
}

/// Gives each distinct value its place in a list.
template <class Value>
class Numbered {
 public:
  std::uint32_t operator()(const Value& value) {
    const auto [entry, added] = places_.try_emplace(value, values_.size());
    if (added) values_.push_back(value);
    return entry->second;
  }
  const std::vector<Value>& values() const { return values_; }

 private:
  std::map<Value, std::uint32_t> places_;
  std::vector<Value> values_;
};

std::size_t read_count(Decoder& decoder, std::size_t limit, std::string_view what) {
  std::size_t count = 0;
  decoder(count);
  limits::require_at_most(count, limit, what);
  return count;
}

template <class Value>
Value read(Decoder& decoder) {
  Value value{};
  decoder(value);
  return value;
}

/// Returns the names of the binaries, which are made from their content.
std::vector<std::string> read_program(Decoder& decoder, Snapshot& snapshot,
                                      const std::stop_token& stop) {
  Program& program = snapshot.program;
  for (auto left = read_count(decoder, limits::functions, "functions"); left > 0; --left) {
    throw_if_stopped(stop);
    auto function = std::make_shared<Function>(decode_function(read<std::string_view>(decoder)));
    Decoder::require(program.functions.emplace(function->id, function).second);
  }
  std::vector<std::uint64_t> keys;
  for (auto left = read_count(decoder, limits::units, "units"); left > 0; --left) {
    const auto bytes = read<std::string_view>(decoder);
    const Unit& unit = program.units[keys.emplace_back(content_hash(bytes))] = decode<Unit>(bytes);
    for (const FunctionId id : unit.functions) Decoder::require(program.functions.contains(id));
  }
  std::vector<std::string> names;
  for (auto left = read_count(decoder, limits::binaries, "binaries"); left > 0; --left) {
    std::set<std::uint64_t> units;
    for (const std::uint32_t place : read<std::vector<std::uint32_t>>(decoder)) {
      Decoder::require(place < keys.size());
      units.insert(keys[place]);
    }
    const Binary binary{.units = {units.begin(), units.end()}};
    names.push_back(fmt::format("#{:016x}", content_hash(encode(binary))));
    snapshot.manifest.binaries[names.back()] = binary;
  }
  return names;
}

void read_observations(Decoder& decoder, const Program& program, Catalog& catalog,
                       const std::stop_token& stop) {
  const std::size_t count = read_count(decoder, limits::observations, "observations");
  for (std::size_t id = 0; id < count; ++id) {
    throw_if_stopped(stop);
    const auto observation = read<Observation>(decoder);
    // The graph is missing if a test ran a program and then deleted it.
    const Function* function = program.find(observation.function);
    Decoder::require(function == nullptr || event_of(observation) ||
                     observation.probe < function->probes.size());
    Decoder::require(catalog.intern(observation) == id);
  }
}

}  // namespace

BundleParts pack_bundle(const Snapshot& snapshot, const Catalog& catalog,
                        const std::stop_token& stop) {
  const Program program = tested_program(snapshot);
  FileHashes files;
  std::set<FunctionId> functions;
  Numbered<std::string> units;
  std::map<std::uint64_t, std::uint32_t> unit_places;
  for (const auto& [key, original] : program.units) {
    const Unit unit = portable(original, program);
    unit_places[key] = units(encode(unit));
    functions.insert(unit.functions.begin(), unit.functions.end());
    for (const SourceFile& file : unit.files) {
      if (snapshot.manifest.files.contains(file.path)) files[file.path] = file.hash;
    }
  }

  BundleParts parts;
  Catalog observations;
  Renumbering renumber(catalog, observations);
  Numbered<std::vector<std::uint32_t>> binaries;
  std::map<std::string, std::uint32_t> binary_places;
  std::vector<BundledTest> tests;
  for (const auto& [name, kept] : snapshot.tests) {
    if (kept.hidden) continue;
    throw_if_stopped(stop);
    const auto& [test, trace, ran] = kept.result;
    if (trace) parts.traces.push_back(renumber(*trace));
    tests.push_back({name,
                     test.command,
                     test.verdict,
                     test.message,
                     if_in_project(test.failure),
                     if_in_project(test.definition),
                     kept.disputed,
                     trace.has_value(),
                     {}});
    for (const std::string& path : ran) {
      const auto binary = snapshot.manifest.binaries.find(path);
      if (binary == snapshot.manifest.binaries.end()) continue;
      if (!binary_places.contains(path)) {
        std::vector<std::uint32_t> places;
        for (const std::uint64_t key : binary->second.units) places.push_back(unit_places.at(key));
        binary_places[path] = binaries(places);
      }
      tests.back().binaries.push_back(binary_places[path]);
    }
  }

  limits::require_at_most(tests.size(), limits::tests, "tests");
  limits::require_at_most(functions.size(), limits::functions, "functions");
  limits::require_at_most(observations.size(), limits::observations, "observations");
  Encoder index;
  index(files.size());
  for (const auto& [path, hash] : files) index(path, hash);
  index(functions.size());
  for (const FunctionId id : functions) index(encode(*program.find(id)));
  index(units.values(), binaries.values(), observations.size());
  for (ObservationId id = 0; id < observations.size(); ++id) index(observations[id]);
  index(tests);
  parts.index = index.take();
  return parts;
}

Snapshot unpack_bundle(const BundleParts& parts, Catalog& catalog, const std::stop_token& stop) {
  Decoder decoder(parts.index);
  Snapshot snapshot;
  for (auto left = read_count(decoder, limits::files, "files"); left > 0; --left) {
    decoder(snapshot.manifest.files[read<std::string>(decoder)]);
  }
  const std::vector<std::string> binaries = read_program(decoder, snapshot, stop);
  Catalog observations;
  read_observations(decoder, snapshot.program, observations, stop);

  Renumbering renumber(observations, catalog);
  auto trace = parts.traces.begin();
  for (auto left = read_count(decoder, limits::tests, "tests"); left > 0; --left) {
    throw_if_stopped(stop);
    const auto test = read<BundledTest>(decoder);
    KeptResult kept{.disputed = test.disputed};
    kept.result.test = {test.name,    test.command,    test.verdict, test.message,
                        test.failure, test.definition, std::nullopt};
    if (test.has_trace) {
      Decoder::require(trace != parts.traces.end());
      kept.result.trace = renumber(*trace++);
    }
    std::set<std::string> ran;
    for (const std::uint32_t place : test.binaries) {
      Decoder::require(place < binaries.size());
      ran.insert(binaries[place]);
    }
    kept.result.binaries.assign(ran.begin(), ran.end());
    Decoder::require(snapshot.tests.emplace(test.name, std::move(kept)).second);
  }
  Decoder::require(decoder.done() && trace == parts.traces.end());

  for (const std::string& path : paths_in(snapshot)) {
    if (!is_plain_relative(path)) {
      throw Error(fmt::format("it names '{:.200}', which is not a path inside the project", path));
    }
  }
  return snapshot;
}

std::set<std::string> paths_in(const Snapshot& snapshot) {
  std::set<std::string> paths;
  for (const auto& [path, hash] : snapshot.manifest.files) paths.insert(path);
  for (const auto& [key, unit] : snapshot.program.units) {
    if (!unit.source.empty()) paths.insert(unit.source);
    for (const SourceFile& file : unit.files) paths.insert(file.path);
  }
  for (const auto& [id, function] : snapshot.program.functions) {
    paths.insert(function->file);
    for (const Node& node : function->nodes) {
      if (!node.file.empty()) paths.insert(node.file);
    }
  }
  for (const auto& [name, kept] : snapshot.tests) {
    for (const auto& line : {kept.result.test.failure, kept.result.test.definition}) {
      if (line) paths.insert(line->file);
    }
  }
  return paths;
}

}  // namespace culprit
