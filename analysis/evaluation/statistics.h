// Means and medians, with bootstrap intervals.
#pragma once

#include <vector>

namespace culprit::evaluation {

/// Both are 0 for no values.
double mean(const std::vector<double>& values);
double median(std::vector<double> values);

struct Estimate {
  double value = 0;
  double low = 0;  ///< The ends of a 95% interval.
  double high = 0;
};

/// Efron's percentile bootstrap. The resamples depend on the number of values alone, so figures
/// repeat, and all methods are judged on the same ones.
class Bootstrap {
 public:
  explicit Bootstrap(std::size_t size);

  Estimate of_mean(const std::vector<double>& values) const;
  Estimate of_median(const std::vector<double>& values) const;

 private:
  /// For each resample, how often it has drawn each value.
  std::vector<std::vector<unsigned>> draws_;
};

}  // namespace culprit::evaluation
