#include "analysis/experiment/verification.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "analysis/support/text.h"
#include "analysis/support/trees.h"
#include "analysis/support/workers.h"

namespace culprit::experiment {
namespace {

struct Affected {
  Affected(const Laboratory& lab, const std::string& file) {
    for (const auto& [key, unit] : lab.specimen.evidence.program.units) {
      if (std::ranges::count(unit.files, file, &SourceFile::path) > 0) units.push_back(key);
    }
    Tests all(lab.suite.tests.size());
    std::iota(all.begin(), all.end(), 0);
    for (const std::string& binary : lab.binaries_of(all)) {
      if (std::ranges::any_of(units, [&](UnitKey unit) { return lab.has_unit(binary, unit); }))
        binaries.push_back(binary);
    }
    // A test that runs no traced program may read the file itself.
    std::ranges::copy_if(all, std::back_inserter(tests), [&](TestId test) {
      const std::vector<std::string>& own = lab.suite.tests[test].result->binaries;
      return own.empty() || std::ranges::find_first_of(own, binaries) != own.end();
    });
  }

  std::vector<UnitKey> units;
  std::vector<std::string> binaries;
  Tests tests;
};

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
    if (!object) compiles = false;
  });
  std::atomic<bool> links = compiles.load();
  for_each_index(jobs, affected.binaries.size(), "", {.stop = stop}, [&](std::size_t index) {
    if (links && !rebuilder.link(affected.binaries[index], objects, layer, stop)) links = false;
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

/// The likeliest to object come first.
Tests passing_in_order(const Laboratory& lab, const SourceLine& line, const Affected& affected) {
  Tests ordered = lab.ledger.witnesses(line);
  const Tests& own = lab.suite.lines.at(line).passing;
  ordered.insert(ordered.end(), own.begin(), own.end());
  ordered.insert(ordered.end(), affected.tests.begin(), affected.tests.end());
  std::vector<bool> seen(lab.suite.tests.size());
  std::erase_if(ordered, [&](TestId test) {
    const bool is_wanted = !lab.suite.tests[test].fails() && !seen[test];
    seen[test] = true;
    return !is_wanted;
  });
  return ordered;
}

void judge(Laboratory& lab, const Worker& worker, const Version& version, const Affected& affected,
           Cure& cure) {
  const SourceLine& line = cure.change.line;
  const LineFacts& facts = lab.suite.lines.at(line);
  const Tests& group = lab.suite.groups[facts.group];
  const Checked failing = lab.trials.check(worker, version, group, 1);
  const Checked passing =
      failing.failed.empty() && !failing.passed.empty()
          ? lab.trials.check(worker, version, passing_in_order(lab, line, affected), 1)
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
  // Tests that pass in the sandbox whatever is done speak for no change.
  const auto fails_unchanged = [&](TestId test) {
    return lab.trials.manner_for(worker, "", test).has_value();
  };
  if (std::ranges::none_of(failing.passed, fails_unchanged)) cure.cured.clear();
  if (cure.cured.empty() || !failing.failed.empty() || !passing.failed.empty()) return;

  Tests unchecked = failing.unusable;
  std::ranges::copy_if(passing.unusable, std::back_inserter(unchecked), [&](TestId test) {
    return std::ranges::binary_search(facts.passing, test);
  });
  cure.standing = Cure::Standing::unverified;
  if (!lab.specimen.has_all_tests) {
    lab.ledger.add_note("A fix is verified only in a run of all tests.");
  } else if (unchecked.empty()) {
    cure.standing = Cure::Standing::verified;
  } else {
    lab.ledger.add_note(
        fmt::format("A fix cannot be verified, since {} ends otherwise in the sandbox even with "
                    "nothing changed.",
                    lab.suite.tests[unchecked.front()].details().name));
  }
  Tests others;
  std::ranges::set_difference(facts.failing, group, std::back_inserter(others));
  Tests cured = lab.trials.check(worker, version, others).passed;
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
  for (const TestId test : Affected(lab, change.line.file).tests)
    cost += Budget::cost_of_run(lab.suite.tests[test].steps);
  return cost;
}

bool verify(Laboratory& lab, const Worker& worker, Ledger::Entry fix, unsigned jobs) {
  Cure& cure = fix.cure;
  const Affected affected(lab, cure.change.line.file);
  const std::string layer = lab.rebuilder.new_layer();
  const Built built = build(lab, cure.change, affected, layer, jobs, worker.stop);
  if (built == Built::yes) {
    judge(lab, worker, {layer}, affected, cure);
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
