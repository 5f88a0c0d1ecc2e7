// All that the stages of the experiments share.
#pragma once

#include <deque>

#include "analysis/experiment/ledger.h"
#include "analysis/experiment/rebuilder.h"

namespace culprit::experiment {

struct Laboratory {
  /// Throws NoSandbox.
  Laboratory(const Specimen& specimen, const Diagnosis& diagnosis, Budget& budget, Ledger& ledger);

  /// Calls `work` with each index below `count`, in order, on as many threads as there are
  /// sandboxes.
  void for_each(std::size_t count, const std::stop_token& stop,
                const std::function<void(const Worker&, std::size_t)>& work);

  /// A file as it was tested. Thread-safe.
  const std::string& source(const std::string& path);
  /// The binaries that these tests ran.
  std::set<std::string> binaries_of(const Tests& tests) const;
  bool has_unit(const std::string& binary, UnitKey unit) const;

  const Specimen& specimen;
  Budget& budget;
  Ledger& ledger;
  const Suite suite;
  Rebuilder rebuilder;
  Trials trials;

 private:
  std::deque<Sandbox> sandboxes_;
  std::mutex mutex_;
  Texts sources_;
};

}  // namespace culprit::experiment
