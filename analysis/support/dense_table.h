// A vector that is indexed by small numbers, grows on demand and is zero elsewhere.
#pragma once

#include <cstddef>
#include <vector>

namespace culprit {

template <class Value>
class DenseTable {
 public:
  Value& operator[](std::size_t index) {
    if (index >= values_.size()) values_.resize(index + 1 + (index / 2));
    return values_[index];
  }

  Value get(std::size_t index) const { return index < values_.size() ? values_[index] : Value{}; }

 private:
  std::vector<Value> values_;
};

}  // namespace culprit
