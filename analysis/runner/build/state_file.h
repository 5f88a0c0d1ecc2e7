// Small files that carry what one build learned to the next.
#pragma once

#include <optional>

#include "analysis/support/codec.h"
#include "analysis/support/files.h"

namespace culprit {

/// Empty if there is no such file.
inline std::string read_if_present(const fs::path& path) {
  std::error_code unreadable;
  return fs::is_regular_file(path, unreadable) ? read_file(path) : std::string();
}

/// A missing or damaged file only means that the work is done again.
template <class T>
std::optional<T> load_state(const fs::path& path) {
  try {
    return decode<T>(read_file(path));
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// A kill leaves the old content or the new.
void save_state(const fs::path& path, const auto& value) {
  const fs::path draft = path.native() + ".new";
  write_file(draft, encode(value));
  fs::rename(draft, path);
}

}  // namespace culprit
