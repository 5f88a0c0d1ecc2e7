#include "protocol/uri.h"

#include <cctype>
#include <charconv>

namespace culprit::protocol {

std::string to_uri_path(const std::filesystem::path& path) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  constexpr std::string_view unreserved = "/-._~";
  std::string uri;
  for (const unsigned char byte : path.native()) {
    if (std::isalnum(byte) != 0 || unreserved.find(byte) != std::string_view::npos) {
      uri += byte;
    } else {
      uri += {'%', digits[byte / 16], digits[byte % 16]};
    }
  }
  return uri;
}

std::string to_uri(const std::filesystem::path& absolute) {
  return "file://" + to_uri_path(absolute);
}

std::optional<std::filesystem::path> to_path(std::string_view uri) {
  if (!uri.starts_with("file:")) return std::nullopt;
  uri.remove_prefix(5);
  if (uri.starts_with("//localhost/")) {
    uri.remove_prefix(11);
  } else if (uri.starts_with("//")) {
    uri.remove_prefix(2);
  }
  if (!uri.starts_with('/')) return std::nullopt;

  std::string path;
  for (; !uri.empty(); uri.remove_prefix(1)) {
    unsigned char byte = uri.front();
    if (byte == '%') {
      const char* digits = uri.data() + 1;
      if (uri.size() < 3 || std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) {
        return std::nullopt;
      }
      uri.remove_prefix(2);
    }
    if (byte == 0) return std::nullopt;
    path += byte;
  }
  return path;
}

}  // namespace culprit::protocol
