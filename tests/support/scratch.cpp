#include "tests/support/scratch.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

namespace culprit::test {
namespace {

std::size_t find_in(const std::string& text, std::string_view wanted) {
  const std::size_t at = text.find(wanted);
  if (at == std::string::npos) throw std::logic_error(fmt::format("no '{}' in fixture", wanted));
  return at;
}

}  // namespace

Scratch::Scratch(const std::map<std::string, std::string>& files) {
  fs::create_directory(root());
  for (const auto& [path, text] : files) write(path, text);
}

void Scratch::write(const std::string& path, std::string_view text) const {
  write_file(root() / path, text);
}

std::string Scratch::read(const std::string& path) const { return read_file(root() / path); }

void Scratch::replace(const std::string& path, std::string_view from, std::string_view to) const {
  std::string text = read(path);
  write(path, text.replace(find_in(text, from), from.size(), to));
}

std::uint32_t Scratch::line_of(const std::string& path, std::string_view marker) const {
  const std::string text = read(path);
  return 1 + std::count(text.data(), text.data() + find_in(text, marker), '\n');
}

void Scratch::copy_example(const std::string& name) const {
  fs::copy(repository_root() / "examples" / name, root(), fs::copy_options::recursive);
}

Output Scratch::sh(const std::string& script) const {
  write_file(base_.path() / "script", script);
  const std::string command = fmt::format(
      "cd '{0}/project' && PATH='{1}/bin':$PATH CULPRIT_STATE='{0}/state' CULPRIT_BUDGET=0 "
      "sh ../script >../out 2>../err </dev/null; exit $?",
      base_.path().string(), installation_root().string());
  const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
  return {WEXITSTATUS(status), read_file(base_.path() / "out"), read_file(base_.path() / "err")};
}

fs::path repository_root() { return REPOSITORY; }

}  // namespace culprit::test
