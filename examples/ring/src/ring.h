#pragma once

#include <cstddef>
#include <optional>
#include <vector>

/// A queue of fixed capacity that reuses its slots.
class Ring {
 public:
  explicit Ring(std::size_t capacity);

  /// Returns false if the ring is full.
  bool push(int value);
  std::optional<int> pop();
  std::size_t size() const;

 private:
  std::vector<int> slots_;
  std::size_t head_ = 0;
  std::size_t count_ = 0;
};
