// Scores differ in scale from project to project, while their order means the same in all.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

namespace culprit {

class Places {
 public:
  Places(const auto& items, const auto& score_of) {
    for (const auto& item : items) scores_.push_back(score_of(item));
    std::ranges::sort(scores_, std::greater());
  }

  /// From 1 for the highest. Ties share their mean place.
  double of(double score) const {
    const auto tied = std::ranges::equal_range(scores_, score, std::greater());
    return static_cast<double>(tied.begin() - scores_.begin()) +
           (static_cast<double>(tied.size() + 1) / 2);
  }

 private:
  std::vector<double> scores_;
};

}  // namespace culprit
