// A map in the binary encoding: its size, and then each key and value.
#pragma once

#include <map>

#include "analysis/support/codec.h"

namespace culprit {

template <class Key, class Value>
void map_field(Encoder& encoder, const std::map<Key, Value>& map) {
  encoder(map.size());
  for (const auto& [key, value] : map) encoder(key, value);
}

template <class Key, class Value>
void map_field(Decoder& decoder, std::map<Key, Value>& map) {
  std::size_t size = 0;
  for (decoder(size); size > 0; --size) {
    Key key{};
    Value value{};
    decoder(key, value);
    map.emplace_hint(map.end(), std::move(key), std::move(value));
  }
}

}  // namespace culprit
