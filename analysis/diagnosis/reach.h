// Which functions the failing tests reached. What passing tests did anywhere else bears on no
// suspect, so a diagnosis costs what those functions cost, whatever the size of the project.
#pragma once

#include <map>
#include <unordered_map>

#include "analysis/diagnosis/diagnose.h"

namespace culprit {

class Reach {
 public:
  /// A function as written, with all its instantiations, that no failing test ran.
  struct Bystander {
    const Function* function = nullptr;  ///< Null if no test ran it.
    std::uint32_t passing_tests = 0;
    std::uint32_t last_test = 0;
  };

  explicit Reach(const Evidence& evidence);

  bool runs_product(const Trace& trace);

  /// Leaves out a passing test's visits to bystanders, and counts the test for them.
  Trace narrow(const Trace& passing);

  /// By where they begin.
  const auto& bystanders() const { return bystanders_; }

 private:
  /// What is known of an observation.
  struct Place {
    Bystander* bystander = nullptr;
    bool is_known = false;
    bool is_product = false;
  };

  const Place& place_of(ObservationId id);

  const Evidence& evidence_;
  std::map<std::pair<std::string_view, Position>, Bystander> bystanders_;
  std::unordered_map<FunctionId, std::pair<const Function*, Bystander*>> functions_;
  std::vector<Place> places_;
  std::uint32_t tests_ = 0;
};

}  // namespace culprit
