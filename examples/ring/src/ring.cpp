#include "ring.h"

Ring::Ring(std::size_t capacity) : slots_(capacity) {}

bool Ring::push(int value) {
  if (count_ == slots_.size()) return false;
  const std::size_t tail = (head_ + count_) % slots_.size();
  slots_.at(tail) = value;
  ++count_;
  return true;
}

std::optional<int> Ring::pop() {
  if (count_ == 0) return std::nullopt;
  const int value = slots_.at(head_);
  --count_;
  ++head_;
  if (head_ > slots_.size()) head_ = 0;
  return value;
}

std::size_t Ring::size() const { return count_; }
