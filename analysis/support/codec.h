// The compact binary encoding of graphs and traces: LEB128 numbers and counted sequences.
//
// A struct takes part by listing its members in CULPRIT_FIELDS.
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "analysis/support/error.h"

#define CULPRIT_FIELDS(...)                            \
  void fields(auto& archive) { archive(__VA_ARGS__); } \
  void fields(auto& archive) const { archive(__VA_ARGS__); }

namespace culprit {

class Encoder {
 public:
  void operator()(const auto&... values) { (put(values), ...); }
  std::string take() { return std::move(bytes_); }

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      auto number = static_cast<std::uint64_t>(value);
      for (; number >= 0x80; number >>= 7) bytes_.push_back(static_cast<char>(number | 0x80));
      bytes_.push_back(static_cast<char>(number));
    } else {
      value.fields(*this);
    }
  }
  void put(std::string_view text) {
    put(text.size());
    bytes_ += text;
  }
  void put(const std::string& text) { put(std::string_view(text)); }
  template <class T>
  void put(const std::vector<T>& values) {
    put(values.size());
    for (const T& value : values) put(value);
  }
  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }

  std::string bytes_;
};

/// Throws Error on bytes that no Encoder wrote. Memory use is bounded by the input's length.
/// An enum must end with `last = ...`, so that its range can be checked.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}
  void operator()(auto&... values) { (get(values), ...); }
  bool done() const { return rest_.empty(); }

  static void require(bool holds) {
    if (!holds) refuse();
  }

 private:
  /// Apart, so that the check is small enough to be inlined.
  [[noreturn, gnu::noinline]] static void refuse() { throw Error("the data is damaged"); }

  std::uint64_t number(std::uint64_t most) {
    std::uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      require(!rest_.empty() && shift < 64);
      const auto byte = static_cast<std::uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) break;
    }
    require(value <= most);
    return value;
  }
  template <class T>
  void get(T& value) {
    if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(number(static_cast<std::uint64_t>(T::last)));
    } else if constexpr (std::unsigned_integral<T>) {
      value = static_cast<T>(number(std::numeric_limits<T>::max()));
    } else if constexpr (std::signed_integral<T>) {
      value = static_cast<T>(number(UINT64_MAX));
    } else {
      value.fields(*this);
    }
  }
  /// The view points into the input.
  void get(std::string_view& text) {
    const std::size_t size = number(UINT64_MAX);
    require(size <= rest_.size());
    text = rest_.substr(0, size);
    rest_.remove_prefix(size);
  }
  void get(std::string& text) {
    std::string_view view;
    get(view);
    text = view;
  }
  template <class T>
  void get(std::vector<T>& values) {
    const std::size_t size = number(rest_.size());
    values.clear();
    values.reserve(size);
    while (values.size() < size) get(values.emplace_back());
  }
  template <class T>
  void get(std::optional<T>& value) {
    value.reset();
    if (number(1) == 1) get(value.emplace());
  }

  std::string_view rest_;
};

std::string encode(const auto& value) {
  Encoder encoder;
  encoder(value);
  return encoder.take();
}

template <class T>
T decode(std::string_view bytes) {
  Decoder decoder(bytes);
  T value{};
  decoder(value);
  Decoder::require(decoder.done());
  return value;
}

}  // namespace culprit
