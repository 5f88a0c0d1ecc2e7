#include "analysis/pipeline/surroundings.h"

#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "analysis/pipeline/checkout.h"
#include "analysis/runner/build/user_files.h"
#include "analysis/support/hash.h"

namespace culprit {
namespace {

// clang-format off
constexpr std::array session_variables{
    "_", "PWD", "OLDPWD", "SHLVL", "COLUMNS", "LINES", "TERM", "TERM_*", "COLORTERM", "LS_COLORS",
    "WINDOWID", "GPG_TTY", "SSH_*", "TMUX*", "STY", "WINDOW", "XDG_SESSION_*", "VSCODE_*",
    "ELECTRON_*", "NVIM*", "VIM*", "MYVIMRC", "GNOME_TERMINAL_*", "KITTY_*", "WEZTERM_*",
    "CULPRIT_BUDGET"};

constexpr std::array secret_variables{
    "*TOKEN*", "*SECRET*", "*PASSWORD*", "*PASSWD*", "*_PASS", "*CREDENTIAL*", "*KEY", "*_KEY_*",
    "*_AUTH", "*_PAT", "*_JWT*"};

constexpr std::array bookkeeping{
    ".*", "CMakeFiles", "CMakeCache.txt", "Testing", "*.cmake", "cmake_test_discovery*", "*.ninja",
    "compile_commands.json", "meson-*", "*.p", "Makefile*", "config.status", "autom4te.cache",
    "*.log", "*.o", "*.obj", "*.lo", "*.a", "*.la", "*.d", "*.dep", "*.rsp", "*.dwo", "*.gch",
    "*.pch", "*.pcm", "*.gcno", "*.map", "*.pc"};
// clang-format on

bool matches(std::span<const char* const> patterns, const std::string& name) {
  return std::ranges::any_of(
      patterns, [&](const char* pattern) { return fnmatch(pattern, name.c_str(), 0) == 0; });
}

std::map<std::string, std::string> environment() {
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    variables.emplace(text.substr(0, text.find('=')), text.substr(text.find('=') + 1));
  }
  return variables;
}

std::uint64_t bits(std::optional<double> seconds) {
  return std::bit_cast<std::uint64_t>(seconds.value_or(-1));
}

}  // namespace

std::uint64_t environment_hash() {
  Encoder encoder;
  for (const auto& [name, value] : environment()) {
    if (!matches(session_variables, name)) encoder(name, value);
  }
  return content_hash(encoder.take());
}

std::vector<std::string> secrets_in_environment() {
  constexpr std::size_t shortest_secret = 6;
  std::vector<std::string> secrets;
  for (const auto& [name, value] : environment()) {
    if (value.size() >= shortest_secret && matches(secret_variables, name))
      secrets.push_back(value);
  }
  return secrets;
}

std::map<std::string, std::uint64_t> command_fingerprints(const Build& build,
                                                          const TestOptions& options) {
  Encoder common;
  common(environment_hash(), installation_stamp(), file_stamp("/etc/ld.so.cache"),
         bits(options.timeout_seconds), options.set_aside, build.set_aside);
  const std::uint64_t seed = content_hash(common.take());

  std::map<std::string, std::uint64_t> fingerprints;
  for (const TestCommand& test : build.tests) {
    Encoder encoder;
    encoder(to_shell(test.command), bits(test.timeout_seconds), test.disabled, test.will_fail,
            test.skip_status, test.pass_patterns, test.fail_patterns, test.skip_patterns,
            test.expected_output.value_or("").string(), test.depends, test.fixtures_setup,
            test.fixtures_required, test.fixtures_cleanup, test.harness, fingerprints[test.name]);
    fingerprints[test.name] = content_hash(encoder.take(), seed);
  }
  return fingerprints;
}

FileHashes build_products(const Project& project, const Build& build, const Manifest& earlier) {
  FileHashes products;
  const fs::path copy = project.copy();
  std::error_code error;
  fs::recursive_directory_iterator entry(copy, fs::directory_options::skip_permission_denied,
                                         error);
  for (; !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    const fs::path& file = entry->path();
    if (matches(bookkeeping, file.filename())) {
      entry.disable_recursion_pending();
      continue;
    }
    const std::string path = file.native().substr(copy.native().size() + 1);
    std::error_code unreadable;
    if (build.files.contains(path) || !entry->is_regular_file(unreadable)) continue;
    const auto known = earlier.products.find(path);
    if (known != earlier.products.end() && !written_since(file, earlier.files_read_at)) {
      products.insert(*known);
    } else if (!is_compiled(file)) {
      products[path] = file_hash(file).value_or(0);
    }
  }
  return products;
}

}  // namespace culprit
