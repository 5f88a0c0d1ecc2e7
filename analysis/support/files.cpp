#include "analysis/support/files.h"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "analysis/support/error.h"

namespace culprit {

std::string read_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error("cannot read " + path.string() + ": " + std::strerror(errno));
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

void write_file(const fs::path& path, std::string_view bytes) {
  std::error_code reported_by_open;
  fs::create_directories(path.parent_path(), reported_by_open);
  std::ofstream file(path, std::ios::binary);
  file << bytes;
  file.close();
  if (!file) throw Error("cannot write " + path.string() + ": " + std::strerror(errno));
}

fs::path installation_root() {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path();
}

}  // namespace culprit
