#include "analysis/pipeline/selection.h"

#include <algorithm>
#include <ranges>

#include "analysis/pipeline/changes.h"
#include "analysis/pipeline/shared_state.h"

namespace culprit {
namespace {

using Names = std::set<std::string>;
using Cases = std::vector<const TestResult*>;

/// A skipped test often has no trace to vouch for it, but stays skipped while nothing changes.
bool is_reusable(const TestResult& result, bool nothing_changed) {
  const Verdict verdict = result.test.verdict;
  if (!result.trace) return verdict == Verdict::skipped && nothing_changed;
  return verdict == Verdict::passed || verdict == Verdict::skipped;
}

std::map<std::string, Cases> cases_by_command(const Snapshot& snapshot) {
  std::map<std::string, Cases> cases;
  for (const auto& [name, kept] : snapshot.tests) {
    cases[kept.result.test.command].push_back(&kept.result);
  }
  return cases;
}

/// Checks earlier results against a new build.
class Judge {
 public:
  Judge(const Snapshot& before, const Snapshot& after, const BuildChanges& changes,
        const Catalog& catalog)
      : after_(after), changes_(changes), catalog_(catalog) {
    std::unordered_set<FunctionId> changed;
    for (const BinaryChange& change : changes.binaries | std::views::values) {
      changed.insert(change.functions.begin(), change.functions.end());
    }
    if (!changed.empty()) in_changed_function_.resize(catalog.size());
    for (ObservationId id = 0; id < in_changed_function_.size(); ++id) {
      in_changed_function_[id] = changed.contains(catalog[id].function);
    }
    for (const auto& [id, function] : before.program.functions) {
      if (function->role == Role::test && changes.files.contains(function->file)) {
        edited_test_functions_.emplace(function->file, function.get());
      }
    }
  }

  bool holds(const TestResult& result) const {
    if (!is_reusable(result, changes_.none())) return false;
    if (result.test.definition && !moved(*result.test.definition)) return false;
    const auto is_gone = [&](const auto& path) { return !after_.manifest.binaries.contains(path); };
    if (std::ranges::any_of(result.binaries, is_gone)) return false;
    const auto changes = changes_in(result.binaries);
    if (std::ranges::any_of(changes, &BinaryChange::unwatched)) return false;
    if (changes.empty() || in_changed_function_.empty()) return true;
    return std::ranges::none_of(unpack(*result.trace, catalog_.size()).visits, [&](Visit visit) {
      return in_changed_function_[visit.observation] &&
             changed_in(changes, catalog_[visit.observation].function);
    });
  }

  /// Whether what surrounds the command's cases is as it was.
  bool holds(const TestCommand& command, const CommandRecord& record, const Cases& cases) const {
    // A source file that is named on the command line is data to that test.
    for (const std::string& file : changes_.files) {
      const std::string name = fs::path(file).filename();
      const auto names_it = [&](const std::string& word) { return word.find(name) != word.npos; };
      if (std::ranges::any_of(command.command.arguments, names_it)) return false;
    }
    const auto changes = changes_in(binaries_of(cases));
    return std::ranges::none_of(record.outside_cases,
                                [&](FunctionId id) { return changed_in(changes, id); });
  }

  bool may_have_new_cases(const Cases& cases) const {
    return std::ranges::any_of(changes_in(binaries_of(cases)), &BinaryChange::new_tests);
  }

  /// Where a test's definition is now, if that can be told from the function that holds it.
  std::optional<SourceLine> moved(const SourceLine& definition) const {
    if (!changes_.files.contains(definition.file)) return definition;
    const auto [first, last] = edited_test_functions_.equal_range(definition.file);
    for (const auto& [file, old] : std::ranges::subrange(first, last)) {
      const Function* now = after_.program.find(old->id);
      const auto [begin, end] = old->range;
      if (now == nullptr || definition.line < begin.line || definition.line > end.line) continue;
      const std::uint32_t shift = now->range.begin.line - begin.line;
      if (definition.line == begin.line || now->range.end.line == end.line + shift) {
        return SourceLine{definition.file, definition.line + shift};
      }
    }
    return std::nullopt;
  }

 private:
  using BinaryChanges = std::vector<const BinaryChange*>;

  static Names binaries_of(const Cases& cases) {
    Names binaries;
    for (const TestResult* result : cases) {
      binaries.insert(result->binaries.begin(), result->binaries.end());
    }
    return binaries;
  }

  static bool changed_in(const BinaryChanges& changes, FunctionId id) {
    return std::ranges::any_of(changes,
                               [&](auto* change) { return change->functions.contains(id); });
  }

  BinaryChanges changes_in(const auto& binaries) const {
    BinaryChanges found;
    for (const std::string& binary : binaries) {
      const auto change = changes_.binaries.find(binary);
      if (change != changes_.binaries.end()) found.push_back(&change->second);
    }
    return found;
  }

  const Snapshot& after_;
  const BuildChanges& changes_;
  const Catalog& catalog_;
  std::vector<bool> in_changed_function_;  ///< By observation; empty if none is.
  std::multimap<std::string_view, const Function*> edited_test_functions_;
};

void forget_command(Snapshot& snapshot, const std::string& command) {
  CommandRecord& record = snapshot.manifest.commands[command];
  record = {.fingerprint = record.fingerprint};
}

void drop_results_of(Snapshot& snapshot, const Names& commands) {
  std::erase_if(snapshot.tests, [&](const auto& entry) {
    return commands.contains(entry.second.result.test.command);
  });
}

/// A command that follows another may read its files, so the two run together. The runner itself
/// adds the fixtures that a command needs.
void rerun_dependants(Snapshot& snapshot, const std::vector<TestCommand>& commands) {
  std::multimap<std::string, std::string> followers;
  std::multimap<std::string, std::string> users_of_fixture;
  for (const TestCommand& command : commands) {
    for (const std::string& other : command.depends) {
      followers.emplace(other, command.name);
      followers.emplace(command.name, other);
    }
    for (const auto* fixtures : {&command.fixtures_required, &command.fixtures_cleanup}) {
      for (const std::string& fixture : *fixtures) users_of_fixture.emplace(fixture, command.name);
    }
  }
  std::vector<std::string> pending;
  for (const TestCommand& command : commands) {
    for (const std::string& fixture : command.fixtures_setup) {
      const auto [first, last] = users_of_fixture.equal_range(fixture);
      for (auto user = first; user != last; ++user) followers.emplace(command.name, user->second);
    }
    if (!snapshot.manifest.commands[command.name].complete) pending.push_back(command.name);
  }
  Names rerun;
  while (!pending.empty()) {
    const auto [first, last] = followers.equal_range(pending.back());
    pending.pop_back();
    for (const auto& [leader, follower] : std::ranges::subrange(first, last)) {
      if (!snapshot.manifest.commands.contains(follower) || !rerun.insert(follower).second)
        continue;
      forget_command(snapshot, follower);
      pending.push_back(follower);
    }
  }
  drop_results_of(snapshot, rerun);
}

}  // namespace

bool all_results_hold(const Manifest& before, const std::map<std::string, KeptResult>& results,
                      const Manifest& after, const Fingerprints& fingerprints) {
  const auto same_stamp = [](const auto& old, const auto& now) {
    return old.first == now.first && old.second.stamp == now.second.stamp;
  };
  const auto same_command = [](const auto& old, const auto& now) {
    return old.first == now.first && old.second.complete && old.second.fingerprint == now.second;
  };
  const auto holds = [&](const auto& entry) {
    const auto is_built = [&](const auto& path) { return after.binaries.contains(path); };
    const TestResult& result = entry.second.result;
    return is_reusable(result, true) && std::ranges::all_of(result.binaries, is_built);
  };
  return before.reusable && before.filter.empty() && before.files == after.files &&
         before.layout == after.layout && before.products == after.products &&
         before.configure_arguments == after.configure_arguments &&
         std::ranges::equal(before.binaries, after.binaries, same_stamp) &&
         std::ranges::equal(before.commands, fingerprints, same_command) &&
         std::ranges::all_of(results, holds);
}

void reuse_results(Snapshot& before, Snapshot& after, const std::vector<TestCommand>& commands,
                   const Fingerprints& fingerprints, const Catalog& catalog,
                   const Monitor& monitor) {
  for (const auto& [name, fingerprint] : fingerprints)
    after.manifest.commands[name].fingerprint = fingerprint;
  if (!before.manifest.reusable) return;
  const BuildChanges changes = find_changes(before, after);
  if (changes.everything)
    return monitor.note("Running every test, since " + *changes.everything + ".");

  if (changes.whole_program)
    monitor.note("Running a whole program's tests, since " + *changes.whole_program + ".");
  const Judge judge(before, after, changes, catalog);
  std::map<std::string, Cases> cases_of = cases_by_command(before);
  SharedState shared(before.program, catalog);
  for (const TestCommand& command : commands) {
    CommandRecord& record = after.manifest.commands[command.name];
    const CommandRecord& old = before.manifest.commands[command.name];
    const Cases cases = std::move(cases_of[command.name]);
    if (cases.empty() || old.fingerprint != record.fingerprint ||
        !judge.holds(command, old, cases)) {
      continue;
    }
    Names holding;
    Names affected;
    for (const TestResult* result : cases) {
      monitor.throw_if_cancelled();
      (judge.holds(*result) ? holding : affected).insert(result->test.name);
    }
    if (!holding.empty() && !affected.empty()) {
      for (const auto& name : connected(affected, shared.groups(cases, old.outside_cases))) {
        holding.erase(name);
      }
    }
    if (holding.empty()) continue;
    record = old;
    record.complete &= holding.size() == cases.size() && !judge.may_have_new_cases(cases);
    for (const std::string& name : holding) {
      KeptResult& kept = after.tests.insert(before.tests.extract(name)).position->second;
      kept.hidden = false;
      std::optional<SourceLine>& definition = kept.result.test.definition;
      if (definition) definition = judge.moved(*definition);
    }
  }
  rerun_dependants(after, commands);
}

void settle(const Snapshot& snapshot, TestOptions& options) {
  options.settled_commands.clear();
  options.settled_cases.clear();
  for (const auto& [name, kept] : snapshot.tests) {
    const std::string& command = kept.result.test.command;
    options.settled_cases[command].insert(name);
    if (snapshot.manifest.commands.at(command).complete) options.settled_commands.insert(command);
  }
}

std::set<std::string> add_run(Snapshot& snapshot, TestRun run, const TestOptions& options) {
  const bool filtered = !options.only.empty();
  Names ran;
  for (const TestResult& result : run.results) ran.insert(result.test.command);
  Names overtaken;
  for (auto& [name, record] : snapshot.manifest.commands) {
    if (filtered) break;
    const bool left_out = options.settled_commands.contains(name) && !ran.contains(name);
    if (!left_out && !run.narrowed.contains(name)) {
      overtaken.insert(name);
      forget_command(snapshot, name);
    }
    record.complete = true;
  }
  drop_results_of(snapshot, overtaken);
  for (KeptResult& kept : snapshot.tests | std::views::values) kept.hidden = filtered;

  for (auto& [name, functions] : run.outside_cases) {
    std::vector<FunctionId>& known = snapshot.manifest.commands[name].outside_cases;
    functions.insert(known.begin(), known.end());
    known.assign(functions.begin(), functions.end());
  }
  Names fresh;
  for (TestResult& result : run.results) {
    const std::string& name = *fresh.insert(result.test.name).first;
    snapshot.tests[name] = {std::move(result)};
  }
  return fresh;
}

bool drop_entangled(Snapshot& snapshot, const Names& fresh, const Catalog& catalog) {
  bool dropped = false;
  SharedState shared(snapshot.program, catalog);
  for (const auto& [command, cases] : cases_by_command(snapshot)) {
    Names ran;
    for (const TestResult* result : cases) {
      if (fresh.contains(result->test.name)) ran.insert(result->test.name);
    }
    if (ran.empty() || ran.size() == cases.size()) continue;
    CommandRecord& record = snapshot.manifest.commands[command];
    const std::vector<Names> groups = shared.groups(cases, record.outside_cases);
    Names reused = connected(ran, groups);
    std::erase_if(reused, [&](const std::string& name) { return ran.contains(name); });
    for (const std::string& name : connected(reused, groups)) {
      snapshot.tests.erase(name);
      record.complete = false;
      dropped = true;
    }
  }
  return dropped;
}

std::optional<std::uint64_t> usual_work(const std::string& test, const Snapshot& past,
                                        const Program& now, const Catalog& catalog) {
  const auto green = past.green.find(test);
  if (green == past.green.end()) return std::nullopt;
  const Trace trace = unpack(green->second.trace, catalog.size());
  const bool test_changed = std::ranges::any_of(trace.visits, [&](const Visit& visit) {
    const Function* function = past.program.find(catalog[visit.observation].function);
    return function != nullptr && function->role == Role::test && now.find(function->id) == nullptr;
  });
  return test_changed ? std::nullopt : std::optional(work_of(trace));
}

}  // namespace culprit
