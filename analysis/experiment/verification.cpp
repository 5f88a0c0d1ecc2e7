#include "analysis/experiment/verification.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "analysis/support/text.h"
#include "analysis/support/trees.h"
#include "analysis/support/workers.h"

namespace culprit::experiment {
namespace {

/// A test may start a program in a way that leaves no trace, so all that hold the file count.
struct Affected {
  Affected(const Laboratory& lab, const std::string& file) {
    std::set<UnitKey> found;
    for (const auto& [path, binary] : lab.specimen.binaries) {
      for (const UnitKey key : binary.units) {
        if (!found.contains(key) &&
            std::ranges::count(lab.rebuilder.unit(key).files, file, &SourceFile::path) == 0)
          continue;
        found.insert(key);
        if (binaries.empty() || binaries.back() != path) binaries.push_back(path);
      }
    }
    units.assign(found.begin(), found.end());
  }

  std::vector<UnitKey> units;
  std::vector<std::string> binaries;
};

/// Whether generated code, such as an amalgamation, has functions of the same names as the file.
bool has_generated_copy(const Laboratory& lab, const std::string& file) {
  const Program& program = lab.specimen.evidence.program;
  std::set<Callee> names;
  for (const auto& [id, function] : program.functions) {
    if (function->file == file && function->name != "main") names.insert(function->symbol);
  }
  return std::ranges::any_of(lab.specimen.binaries | std::views::values, [&](const Binary& binary) {
    return std::ranges::any_of(binary.units, [&](UnitKey key) {
      const Unit& unit = lab.rebuilder.unit(key);
      return std::ranges::any_of(unit.files,
                                 [](const SourceFile& each) {
                                   return each.classification.role == Role::generated;
                                 }) &&
             std::ranges::any_of(unit.symbols,
                                 [&](const Symbol& symbol) { return names.contains(symbol.name); });
    });
  });
}

/// By its trace, whether a test runs a function that is edited. A definition may be used by any.
bool may_notice(const Laboratory& lab, const Test& test, const Change& change) {
  const Evidence& evidence = lab.specimen.evidence;
  if (!test.result->trace) return !test.result->binaries.empty();
  return std::ranges::any_of(
      unpack(*test.result->trace, evidence.catalog.size()).visits, [&](const Visit& visit) {
        const Function* function =
            evidence.program.find(evidence.catalog[visit.observation].function);
        return function != nullptr && (change.construct == definition_construct ||
                                       (function->file == change.line.file &&
                                        function->range.begin.line <= change.line.line &&
                                        change.line.line <= function->range.end.line));
      });
}

enum class Built { yes, rejected, impossible };

Built build(Laboratory& lab, const Change& change, const Affected& affected,
            const std::string& layer, unsigned jobs, const std::stop_token& stop) {
  Rebuilder& rebuilder = lab.rebuilder;
  if (!std::ranges::all_of(affected.units,
                           [&](UnitKey unit) { return rebuilder.can_compile(unit); }))
    return Built::impossible;
  const std::string& file = change.line.file;
  const Texts texts = {{file, with_edits(lab.source(file), change.edits)}};
  Objects objects;
  for (const UnitKey unit : affected.units) objects[unit] = "";
  std::atomic<bool> compiles = true;
  for_each_index(jobs, affected.units.size(), "", {.stop = stop}, [&](std::size_t index) {
    const auto object =
        compiles ? rebuilder.compile(affected.units[index], texts, stop).object : std::nullopt;
    objects.at(affected.units[index]) = object.value_or("");
    if (!object || rebuilder.adds_warnings(affected.units[index], texts, stop)) compiles = false;
  });
  std::atomic<bool> links = compiles.load();
  for_each_index(jobs, affected.binaries.size(), "", {.stop = stop}, [&](std::size_t index) {
    if (links && !rebuilder.link(affected.binaries[index], objects, layer, false, stop))
      links = false;
  });
  for (const auto& [unit, object] : objects) {
    if (!object.empty()) fs::remove(object);
  }
  // With its old time, so that a test that calls make builds nothing.
  const fs::path copy = rebuilder.layers() / layer / file;
  write_file(copy, texts.at(file));
  fs::last_write_time(copy, fs::last_write_time(rebuilder.root() / file));
  return !compiles ? Built::rejected : links ? Built::yes : Built::impossible;
}

/// In the project's own order, since one may read what another wrote. Those that have told against
/// other changes of the line come first as well.
Tests passing_in_order(const Laboratory& lab, const SourceLine& line) {
  Tests ordered = lab.ledger.witnesses(line);
  std::erase_if(ordered, [&](TestId test) { return lab.suite.tests[test].is_part(); });
  for (const auto& [command, tests] : lab.suite.by_command)
    ordered.insert(ordered.end(), tests.begin(), tests.end());
  std::erase_if(ordered, [&](TestId test) { return lab.suite.tests[test].fails(); });
  return ordered;
}

/// Those of other causes, or outside the focus, that the change may mend as well.
Tests other_failing(const Laboratory& lab, const Tests& group, const Change& change) {
  Tests others;
  for (TestId id = 0; id < lab.suite.tests.size(); ++id) {
    const Test& test = lab.suite.tests[id];
    if (test.fails() && !test.original && !std::ranges::binary_search(group, id) &&
        may_notice(lab, test, change))
      others.push_back(id);
  }
  return others;
}

/// Empty if nothing stands in the way of calling the fix verified.
std::string doubt_about(const Laboratory& lab, const Change& change, const Checked& failing,
                        const Checked& passing) {
  if (!lab.specimen.has_all_tests) return "A fix is verified only in a run of all tests.";
  Tests unchecked = failing.unusable;
  std::ranges::copy_if(passing.unusable, std::back_inserter(unchecked),
                       [&](TestId test) { return may_notice(lab, lab.suite.tests[test], change); });
  if (!unchecked.empty()) {
    return fmt::format(
        "A fix cannot be verified, since {} ends otherwise in the sandbox even with nothing "
        "changed.",
        lab.suite.tests[unchecked.front()].details().name);
  }
  if (!has_generated_copy(lab, change.line.file)) return "";
  return fmt::format(
      "A fix in {} cannot be verified, since the build generates code from that file.",
      change.line.file);
}

void judge(Laboratory& lab, const Worker& worker, const Version& version, Cure& cure) {
  const SourceLine& line = cure.change.line;
  const LineFacts& facts = lab.suite.lines.at(line);
  const Tests& group = lab.suite.groups[facts.group];
  const Checked failing = lab.trials.check(worker, version, group, 1);
  const Checked passing = failing.failed.empty() && !failing.passed.empty()
                              ? lab.trials.check(worker, version, passing_in_order(lab, line), 1)
                              : Checked();
  for (const Tests& objectors : {failing.failed, passing.failed}) {
    for (const TestId test : objectors) lab.ledger.add_witness(line, test);
  }
  cure.cured = lab.suite.names_of(failing.passed);
  cure.failing_tried = failing.tried();
  cure.passing_tried =
      std::max<std::size_t>(cure.passing_tried, std::min(passing.tried(), facts.passing.size()));
  cure.passing_broken = passing.failed.size();
  cure.standing = Cure::Standing::no_fix;
  if (failing.passed.empty() || !failing.failed.empty() || !passing.failed.empty()) return;

  const std::string doubt = doubt_about(lab, cure.change, failing, passing);
  if (!doubt.empty()) lab.ledger.add_note(doubt);
  cure.standing = doubt.empty() ? Cure::Standing::verified : Cure::Standing::unverified;
  Tests cured = lab.trials.check(worker, version, other_failing(lab, group, cure.change)).passed;
  cured.insert(cured.end(), failing.passed.begin(), failing.passed.end());
  cure.cured = lab.suite.names_of(cured);
  cure.failing_tried = cured.size();
}

}  // namespace

double cost_of_compiling(Laboratory& lab, const Change& change) {
  double cost = 0;
  for (const UnitKey unit : Affected(lab, change.line.file).units)
    cost += lab.rebuilder.cost_of(unit);
  return cost;
}

double cost_of_verifying(Laboratory& lab, const Change& change) {
  double cost = cost_of_compiling(lab, change);
  for (const Test& test : lab.suite.tests) cost += Budget::cost_of_run(test.steps);
  return cost;
}

bool verify(Laboratory& lab, const Worker& worker, Ledger::Entry fix, unsigned jobs) {
  Cure& cure = fix.cure;
  const Affected affected(lab, cure.change.line.file);
  const std::string layer = lab.rebuilder.new_layer();
  const Built built = build(lab, cure.change, affected, layer, jobs, worker.stop);
  if (built == Built::yes) {
    judge(lab, worker, {layer}, cure);
  } else if (built == Built::rejected) {
    cure.cured.clear();
  } else if (cure.standing == Cure::Standing::unverified) {
    lab.ledger.add_note(
        fmt::format("A fix in {} cannot be verified, since Culprit cannot repeat how the build "
                    "made the programs that hold it.",
                    cure.change.line.file));
  }
  remove_tree(lab.rebuilder.layers() / layer);
  const bool is_verified = cure.standing == Cure::Standing::verified;
  lab.ledger.add_cure(std::move(fix));
  return is_verified;
}

}  // namespace culprit::experiment
