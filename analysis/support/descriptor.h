// A file descriptor that closes itself.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "analysis/support/error.h"
#include "analysis/support/files.h"

namespace culprit {

[[noreturn]] inline void throw_system_error(const std::string& what, int error = errno) {
  throw Error(what + ": " + std::generic_category().message(error));
}

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  /// Throws an Error that names the file.
  Descriptor(const fs::path& path, int flags)
      : number_(open(path.c_str(), flags | O_CLOEXEC, 0600)) {
    const int error = errno;
    if (number_ < 0) throw_system_error("cannot open " + path.string(), error);
  }
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (is_open()) close(number_);
  }

  bool is_open() const { return number_ >= 0; }
  int get() const { return number_; }

 private:
  int number_;
};

}  // namespace culprit
