// Arithmetic on distributions.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>
#include <span>

namespace culprit::tpp {

inline constexpr double log_zero = -std::numeric_limits<double>::infinity();

/// Adds numbers that are given as their logarithms.
class LogSum {
 public:
  void add(double term) {
    if (term > largest_) {
      scaled_ = (scaled_ * std::exp(largest_ - term)) + 1;
      largest_ = term;
    } else if (term > log_zero) {
      scaled_ += std::exp(term - largest_);
    }
  }
  double value() const { return largest_ + std::log(scaled_); }

 private:
  double largest_ = log_zero;
  double scaled_ = 0;
};

/// Makes the weights add up to 1, and returns what they added up to.
inline double normalise(std::span<double> weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return total;
}

/// The same for logarithms.
inline double normalise_logs(std::span<double> logs) {
  LogSum sum;
  for (const double each : logs) sum.add(each);
  const double total = sum.value();
  for (double& each : logs) each -= total;
  return total;
}

inline std::size_t index_of_largest(std::span<const double> values) {
  return std::ranges::max_element(values) - values.begin();
}

using Random = std::mt19937_64;

/// From 0 to 1. Unlike the standard distributions, it is the same with every library.
inline double uniform(Random& random) {
  return std::ldexp(static_cast<double>(random() >> 11), -53);
}

}  // namespace culprit::tpp
