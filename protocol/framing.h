// The base protocol: a byte stream of messages, each behind a Content-Length header.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace culprit::protocol {

inline constexpr std::size_t max_message_bytes = std::size_t{32} << 20;
inline constexpr std::size_t max_header_bytes = 8192;

struct Frame {
  enum class Kind { message, bad_header, oversized };

  Kind kind = Kind::message;
  std::string body;
};

/// Holds at most one message in memory, and finds the next message after a bad one.
class FrameReader {
 public:
  void append(std::string_view bytes);
  /// Absent until more bytes come.
  std::optional<Frame> next();

 private:
  std::string_view unread() const { return std::string_view(buffer_).substr(read_); }
  bool find_next_header();

  std::string buffer_;
  std::size_t read_ = 0;
  std::size_t to_skip_ = 0;  ///< What remains of an oversized body.
  bool lost_ = false;        ///< A bad header left the length of its body unknown.
};

std::string frame(std::string_view body);

}  // namespace culprit::protocol
