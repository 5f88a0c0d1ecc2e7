// The standard spectrum formulas.
#pragma once

#include <cmath>

namespace culprit {

/// How many tests had some fact, out of how many.
struct Counts {
  double failing = 0;
  double passing = 0;
  double all_failing = 0;
  double all_passing = 0;
};

/// Abreu, Zoeteweij and van Gemund, 2006.
inline double ochiai(const Counts& n) {
  return n.failing == 0 ? 0 : n.failing / std::sqrt(n.all_failing * (n.failing + n.passing));
}

/// Jones and Harrold, 2005.
inline double tarantula(const Counts& n) {
  if (n.failing == 0) return 0;
  const double failing = n.failing / n.all_failing;
  return failing / (failing + (n.passing == 0 ? 0 : n.passing / n.all_passing));
}

/// Wong, Debroy, Gao and Li, 2014, with the exponent 2. What matches the failures exactly would
/// divide by zero, and gets a finite score above any other.
inline double dstar(const Counts& n) {
  const double against = n.passing + n.all_failing - n.failing;
  return n.failing * n.failing / (against == 0 ? 0.5 : against);
}

/// Naish, Lee and Ramamohanarao, 2011.
inline double op2(const Counts& n) { return n.failing - (n.passing / (n.all_passing + 1)); }

}  // namespace culprit
