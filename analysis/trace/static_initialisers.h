// Shares out the work of initialising functions' static variables.
//
// Only the first test to call such a function runs the initialiser. Giving its trace to every
// segment that calls the function makes traces independent of the order of the tests.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "analysis/trace/trace.h"

namespace culprit {

class StaticInitialisers {
 public:
  /// Must be called for an observation before a piece holds it.
  void note(ObservationId observation, FunctionId function);

  void add(Trace piece);
  void begin(FunctionId function);
  void end();

  /// The pieces since the last call, after the initialisers that they rely on.
  Trace take_segment();

 private:
  struct Open {
    FunctionId function = 0;
    std::vector<Trace> pieces;
  };

  void find_needed(const Trace& trace, std::set<FunctionId>& seen,
                   std::vector<const Trace*>& parts) const;

  std::vector<FunctionId> functions_;  ///< By observation.
  std::vector<Open> open_{1};          ///< The segment, then the initialisers under way.
  std::map<FunctionId, std::vector<Trace>> finished_;
};

}  // namespace culprit
