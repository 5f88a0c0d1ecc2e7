// Gathers the results of experiments into Findings, and keeps the best cures of each line.
#pragma once

#include <list>
#include <mutex>

#include "analysis/experiment/screen.h"

namespace culprit::experiment {

/// Thread-safe.
class Ledger {
 public:
  struct Entry {
    Cure cure;
    double value = 0;  ///< Of the experiment. Among equals, the more natural change is better.
    std::uint32_t experiment = 0;
  };

  Ledger() = default;
  explicit Ledger(const Findings& findings);

  /// Returns the experiment's number, from 1.
  std::uint32_t count_experiment();
  void add_effect(const Change& change, Effect effect);
  /// Takes the place of any entry for the same edits.
  void add_cure(Entry entry);
  void add_note(const std::string& note);

  /// A test that has told against a change on a line is likely to tell against the next one.
  void add_witness(const SourceLine& line, TestId test);
  Tests witnesses(const SourceLine& line) const;

  /// How many cures of the change's sort, on its line, have been looked into.
  std::uint32_t cures_like(const Change& change) const;
  /// Whether the line has so many fixes that are likelier that this one would not be shown.
  bool has_better_fixes(const SourceLine& line, double value) const;
  /// Best first.
  std::vector<Entry> fixes(Cure::Standing standing) const;

  std::uint32_t experiments() const;
  /// Changes with each cure.
  std::uint32_t revision() const;
  Findings findings() const;

 private:
  struct Line {
    Effects edits;
    Effects forced;
    std::vector<Entry> cures;  ///< Best first.
    std::map<int, std::uint32_t> examined;
    Tests witnesses;
  };

  mutable std::mutex mutex_;
  std::map<SourceLine, Line> lines_;
  std::vector<std::string> notes_;
  std::uint32_t experiments_ = 0;
  std::uint32_t revision_ = 0;
};

}  // namespace culprit::experiment
