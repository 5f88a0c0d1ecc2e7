#include "analysis/runner/process.h"

#include <unistd.h>

#include <algorithm>
#include <ranges>

#include "analysis/runner/launcher.h"

namespace culprit {

std::string shell_word(std::string_view word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+=/.,:@%").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::string to_shell(const Command& command) {
  std::string line;
  if (!command.directory.empty()) line += "cd " + shell_word(command.directory.string()) + " && ";
  if (!command.unset.empty()) line += "env ";
  for (const std::string& name : command.unset) line += "-u " + shell_word(name) + " ";
  for (const auto& [name, value] : command.environment) {
    line += shell_word(name) + "=" + shell_word(value) + " ";
  }
  for (const std::string& argument : command.arguments) line += shell_word(argument) + " ";
  if (command.input) line += "< " + shell_word(command.input->string()) + " ";
  if (!line.empty()) line.pop_back();
  return line;
}

std::optional<fs::path> find_program(std::string_view name) {
  const char* search = std::getenv("PATH");
  for (const auto folder : std::views::split(std::string_view(search ? search : "/usr/bin"), ':')) {
    fs::path path = fs::path(folder.begin(), folder.end()) / name;
    if (access(path.c_str(), X_OK) == 0 && !fs::is_directory(path)) return path;
  }
  return std::nullopt;
}

ProcessResult run_process(const Command& command, const ProcessOptions& options) {
  return Launcher().run(command, options);
}

}  // namespace culprit
