// A large file, read without copying it.
#pragma once

#include <string_view>

#include "analysis/support/files.h"

namespace culprit {

class MappedFile {
 public:
  /// Throws an Error that names the file.
  explicit MappedFile(const fs::path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }
  /// Gives back the memory of what has been read. It can still be read again.
  void release_before(std::size_t offset);

 private:
  std::string_view bytes_;
  std::size_t released_ = 0;
};

}  // namespace culprit
