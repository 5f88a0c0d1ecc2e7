// Numbers distinct keys from 0, in order of arrival.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <utility>

namespace culprit {

template <class Key>
class Interner {
 public:
  /// The key's number, and whether it is new.
  std::pair<std::uint32_t, bool> add(const Key& key) {
    const auto [entry, added] = numbers_.try_emplace(key, numbers_.size());
    return {entry->second, added};
  }

  std::size_t size() const { return numbers_.size(); }

 private:
  boost::unordered_flat_map<Key, std::uint32_t> numbers_;
};

}  // namespace culprit
