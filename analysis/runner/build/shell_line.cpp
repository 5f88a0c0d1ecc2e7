#include "analysis/runner/build/shell_line.h"

#include <unistd.h>

#include <optional>

#include "analysis/support/words.h"

namespace culprit {
namespace {

/// Each of the `operators` outside quotes becomes the word ";".
std::vector<std::string> tokenize(std::string_view text, std::string_view operators) {
  std::vector<std::string> words;
  std::optional<std::string> word;
  const auto add = [&](std::string_view part) { (word ? *word : word.emplace()) += part; };
  const auto finish = [&] {
    if (word) words.push_back(std::move(*word));
    word.reset();
  };
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view c = text.substr(i, 1);
    if (c == "\\" && quote != '\'' && i + 1 < text.size()) {
      if (text[++i] != '\n') add(text.substr(i, 1));
    } else if (quote != 0 ? c[0] == quote : is_any(c, {"'", "\""})) {
      quote = quote != 0 ? '\0' : c[0];
      add("");
    } else if (quote == 0 && has_any(operators, {c}) && !(i > 0 && text[i - 1] == '>')) {
      finish();
      words.emplace_back(";");
    } else if (quote == 0 && trim(c).empty()) {
      finish();
    } else {
      add(c);
    }
  }
  finish();
  return words;
}

/// Whether a line does anything but quote its words.
bool needs_shell(std::string_view line) {
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const std::string_view c = line.substr(i, 1);
    if (quote != 0 ? c[0] == quote : is_any(c, {"'", "\""})) {
      quote = quote != 0 ? '\0' : c[0];
    } else if (quote == 0 && c == "\\" && i + 1 < line.size()) {
      ++i;
    } else if (quote != '\'' && has_any(quote == 0 ? ";&|()<>$`*?[{~#\\\n" : "$`\\", {c})) {
      return true;
    }
  }
  return quote != 0;
}

}  // namespace

std::vector<std::string> unquote_words(std::string_view text) { return tokenize(text, ""); }

std::vector<std::string> programs_in(std::string_view line) {
  std::vector<std::string> programs;
  bool at_start = true;
  for (const std::string& word : tokenize(line, ";&|()\n")) {
    const bool is_prefix =
        has_any(word, {"="}) || is_any(word, {"if", "then", "else", "elif", "fi", "do", "done",
                                              "while", "{", "}", "!", "exec", "env", "ccache"});
    if (word == ";") {
      at_start = true;
    } else if (at_start && !is_prefix) {
      programs.push_back(word);
      at_start = false;
    }
  }
  return programs;
}

bool is_plain_call(std::string_view line, const fs::path& directory) {
  line = trim(line);
  if (line.empty() || needs_shell(line)) return false;
  const std::string program = unquote_words(line).at(0);
  return has_any(program, {"/"}) && !has_any(program, {"="}) &&
         access((directory / program).c_str(), X_OK) == 0;
}

Command shell_command(const std::string& line, const fs::path& directory) {
  if (is_plain_call(line, directory)) return {unquote_words(line), directory};
  return {{"sh", "-c", line}, directory};
}

}  // namespace culprit
