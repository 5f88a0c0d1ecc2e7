#include "analysis/experiment/woven_build.h"

#include <algorithm>

namespace culprit::experiment {
namespace {

constexpr std::size_t most_failing_binaries = 4;
constexpr std::size_t most_extra_binaries = 3;

}  // namespace

WovenBuild::WovenBuild(Laboratory& lab, const std::vector<const Proposal*>& proposals,
                       const std::vector<UnitKey>& units)
    : lab_(lab), layer_(lab.rebuilder.new_layer()) {
  for (const Proposal* proposal : proposals) {
    const std::string& file = proposal->change.line.file;
    if (!sources_.contains(file)) sources_[file] = lab.source(file);
    schemata_.add(*proposal);
  }
  const Objects objects = compile(units);
  if (objects.empty()) obstacle_ = "Culprit could not compile the suspects' files again";
  if (obstacle_.empty()) link(proposals, objects);
}

WovenBuild::~WovenBuild() {
  std::error_code ignored;
  fs::remove_all(lab_.rebuilder.layers() / layer_, ignored);
}

Objects WovenBuild::compile(const std::vector<UnitKey>& units) {
  Objects objects;
  lab_.for_each(units.size(), lab_.budget.for_search(),
                [&](const Worker& worker, std::size_t index) {
                  const std::optional<fs::path> object =
                      schemata_.compile(units[index], lab_.rebuilder, worker.stop);
                  const std::scoped_lock lock(mutex_);
                  if (object) objects[units[index]] = *object;
                });
  return objects;
}

/// A library may be linked into hundreds of programs. Those of the failing tests are needed, and a
/// few more give most of the passing tests.
void WovenBuild::link(const std::vector<const Proposal*>& proposals, const Objects& objects) {
  const Suite& suite = lab_.suite;
  std::set<FunctionId> changed;
  for (const Proposal* proposal : proposals) {
    const std::set<FunctionId>& own = suite.lines.at(proposal->change.line).functions;
    changed.insert(own.begin(), own.end());
  }
  std::map<std::string, std::size_t> users;
  for (const Test& test : suite.tests) {
    for (const std::string& binary : test.result->binaries)
      users[binary] += test.fails() ? suite.tests.size() : 1;
  }
  std::vector<std::string> binaries;
  std::size_t needed = 0;
  for (const auto& [binary, count] : users) {
    if (!lab_.specimen.binaries.contains(binary)) continue;
    std::set<FunctionId> held;
    std::set<FunctionId> woven;
    for (const UnitKey unit : lab_.specimen.binaries.at(binary).units) {
      for (const FunctionId id : lab_.rebuilder.unit(unit).functions) {
        if (changed.contains(id)) held.insert(id);
        if (changed.contains(id) && objects.contains(unit)) woven.insert(id);
      }
    }
    if (!held.empty()) stale_binaries_.insert(binary);
    const bool has_failure = count >= suite.tests.size();
    if (woven.empty() || (woven != held && !has_failure)) continue;
    binaries.push_back(binary);
    needed += has_failure ? 1 : 0;
  }
  std::ranges::stable_sort(binaries, std::greater(),
                           [&](const std::string& binary) { return users[binary]; });
  const std::size_t stale = stale_binaries_.size();
  const std::size_t count =
      std::min(binaries.size(), std::min(needed, most_failing_binaries) + most_extra_binaries);
  lab_.for_each(count, lab_.budget.for_search(), [&](const Worker& worker, std::size_t index) {
    if (!lab_.rebuilder.link(binaries[index], objects, layer_, true, worker.stop)) return;
    const std::scoped_lock lock(mutex_);
    stale_binaries_.erase(binaries[index]);
  });
  for (const auto& [unit, object] : objects) fs::remove(object);
  if (stale_binaries_.size() == stale) obstacle_ = "Culprit could not link the test programs again";
}

Tests WovenBuild::runnable(Tests tests) const {
  if (stale_binaries_.empty()) return tests;
  std::erase_if(tests, [&](TestId test) {
    return std::ranges::any_of(lab_.suite.tests[test].result->binaries, [&](const auto& binary) {
      return stale_binaries_.contains(binary);
    });
  });
  return tests;
}

}  // namespace culprit::experiment
