#include "protocol/framing.h"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace culprit::protocol {
namespace {

constexpr std::string_view length_field = "content-length:";
constexpr std::string_view header_end = "\r\n\r\n";

std::size_t find_length_field(std::string_view text) {
  const auto found = std::ranges::search(
      text, length_field, {}, [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return found.empty() ? std::string_view::npos : found.begin() - text.begin();
}

std::optional<std::size_t> content_length(std::string_view header) {
  const std::size_t field = find_length_field(header);
  if (field == std::string_view::npos) return std::nullopt;
  std::string_view value = header.substr(field + length_field.size());
  value = value.substr(0, value.find("\r\n"));
  value.remove_prefix(std::min(value.size(), value.find_first_not_of(" \t")));
  value = value.substr(0, value.find_last_not_of(" \t") + 1);
  std::size_t length = 0;
  const auto [end, error] = std::from_chars(value.begin(), value.end(), length);
  if (error != std::errc() || end != value.end()) return std::nullopt;
  return length;
}

}  // namespace

void FrameReader::append(std::string_view bytes) {
  buffer_.erase(0, read_);
  read_ = 0;
  buffer_ += bytes;
}

bool FrameReader::find_next_header() {
  const std::size_t field = find_length_field(unread());
  lost_ = field == std::string_view::npos;
  // The bytes at the end may be the start of the field's name.
  read_ += lost_ ? unread().size() - std::min(unread().size(), length_field.size()) : field;
  return !lost_;
}

std::optional<Frame> FrameReader::next() {
  const std::size_t skipped = std::min(to_skip_, unread().size());
  read_ += skipped;
  to_skip_ -= skipped;
  if (lost_ && !find_next_header()) return std::nullopt;

  const std::size_t header_size = unread().substr(0, max_header_bytes).find(header_end);
  if (header_size == std::string_view::npos && unread().size() < max_header_bytes) {
    return std::nullopt;
  }
  const auto length = header_size == std::string_view::npos
                          ? std::nullopt
                          : content_length(unread().substr(0, header_size));
  if (!length) {
    ++read_;
    lost_ = true;
    return Frame{.kind = Frame::Kind::bad_header};
  }

  const std::size_t body = header_size + header_end.size();
  if (*length > max_message_bytes) {
    read_ += body;
    to_skip_ = *length;
    return Frame{.kind = Frame::Kind::oversized};
  }
  if (unread().size() < body + *length) return std::nullopt;
  Frame message{.body = std::string(unread().substr(body, *length))};
  read_ += body + *length;
  return message;
}

std::string frame(std::string_view body) {
  return ("Content-Length: " + std::to_string(body.size())).append(header_end).append(body);
}

}  // namespace culprit::protocol
