#include "analysis/evaluation/statistics.h"

#include <algorithm>
#include <numeric>
#include <random>

namespace culprit::evaluation {
namespace {

constexpr std::size_t resamples = 1000;
constexpr std::size_t outside_at_each_end = resamples / 40;

Estimate with_interval(double value, std::vector<double> resampled) {
  std::ranges::sort(resampled);
  return {value, resampled[outside_at_each_end], resampled[resamples - 1 - outside_at_each_end]};
}

}  // namespace

double mean(const std::vector<double>& values) {
  if (values.empty()) return 0;
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double median(std::vector<double> values) {
  if (values.empty()) return 0;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

Bootstrap::Bootstrap(std::size_t size) : draws_(resamples, std::vector<unsigned>(size)) {
  // The standard fixes this generator's numbers, but not those of its distributions.
  std::mt19937_64 random(size);
  for (std::vector<unsigned>& times : draws_) {
    for (std::size_t i = 0; i < size; ++i) ++times[random() % size];
  }
}

Estimate Bootstrap::of_mean(const std::vector<double>& values) const {
  if (values.empty()) return {};
  std::vector<double> means;
  means.reserve(resamples);
  for (const std::vector<unsigned>& times : draws_) {
    means.push_back(std::inner_product(values.begin(), values.end(), times.begin(), 0.0) /
                    static_cast<double>(values.size()));
  }
  return with_interval(mean(values), std::move(means));
}

Estimate Bootstrap::of_median(const std::vector<double>& values) const {
  if (values.empty()) return {};
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return values[i]; });
  std::vector<double> medians;
  for (const std::vector<unsigned>& times : draws_) {
    const auto value_at = [&](std::size_t place) {
      auto next = order.begin();
      for (std::size_t passed = times[*next]; passed <= place; passed += times[*next]) ++next;
      return values[*next];
    };
    medians.push_back((value_at((values.size() - 1) / 2) + value_at(values.size() / 2)) / 2);
  }
  return with_interval(median(values), std::move(medians));
}

}  // namespace culprit::evaluation
