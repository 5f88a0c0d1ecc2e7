#include "analysis/support/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "analysis/support/error.h"

namespace culprit {

MappedFile::MappedFile(const fs::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const off_t size = file < 0 ? -1 : lseek(file, 0, SEEK_END);
  void* memory = size > 0 ? mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0) : nullptr;
  const int cause = errno;
  if (file >= 0) close(file);
  if (size < 0 || memory == MAP_FAILED) {
    throw Error("cannot read " + path.string() + ": " + std::strerror(cause));
  }
  bytes_ = {static_cast<const char*>(memory), static_cast<std::size_t>(size)};
}

void MappedFile::release_before(std::size_t offset) {
  constexpr std::size_t step = std::size_t{8} << 20;
  for (; released_ + step <= offset; released_ += step)
    madvise(const_cast<char*>(bytes_.data()) + released_, step, MADV_DONTNEED);
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

}  // namespace culprit
