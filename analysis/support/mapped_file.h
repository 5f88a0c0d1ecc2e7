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

 private:
  std::string_view bytes_;
};

}  // namespace culprit
