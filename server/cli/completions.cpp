#include "server/cli/completions.h"

#include <fmt/format.h>

#include "analysis/runner/process.h"
#include "server/cli/usage.h"

namespace culprit::cli {
namespace {

using Words = std::vector<std::string>;

/// What to offer as an argument's value.
enum class Offer { nothing, choices, folders, files };

Offer offer_for(const Argument& argument) {
  if (!argument.choices.empty()) return Offer::choices;
  if (is_flag(argument) || takes_number(argument)) return Offer::nothing;
  return is_any(argument.name, {"DIR", "CASES"}) ? Offer::folders : Offer::files;
}

/// The parser adds --help by itself.
std::vector<Argument> arguments_of(const Subcommand& command) {
  std::vector<Argument> arguments = command.arguments;
  arguments.push_back({.name = "--help", .help = "Show the options and examples"});
  return arguments;
}

std::string joined(const Words& words, std::string_view separator = " ") {
  return fmt::to_string(fmt::join(words, separator));
}

constexpr std::string_view bash_script = R"sh(# Completions for culprit in bash.
_culprit() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} option=${{COMP_WORDS[COMP_CWORD - 1]}}
  local offer=(-f) options=
  # Bash divides --format=json into three words.
  [[ $word == = ]] && word=
  [[ $option == = ]] && option=${{COMP_WORDS[COMP_CWORD - 2]}}
  if ((COMP_CWORD == 1)); then
    offer=(-W '{commands}') options='--help --version'
  elif [[ " ${{COMP_WORDS[*]:0:COMP_CWORD}} " != *' -- '* ]]; then
    case ${{COMP_WORDS[1]}} in
{cases}    esac
  fi
  [[ $word == -* ]] && offer=(-W "$options")
  mapfile -t COMPREPLY < <(compgen "${{offer[@]}}" -- "$word")
}}
complete -o filenames -F _culprit culprit
)sh";

/// Arguments for compgen.
std::string bash_offer(const Argument& argument) {
  const Offer offer = offer_for(argument);
  if (offer == Offer::files) return "offer=(-f)";
  if (offer == Offer::folders) return "offer=(-d)";
  return fmt::format("offer=(-W '{}')", joined(argument.choices));
}

std::string bash_case(const Subcommand& command) {
  Words options;
  std::string branches;
  std::string positional;
  for (const Argument& argument : arguments_of(command)) {
    if (!is_option(argument)) {
      if (positional.empty()) positional = bash_offer(argument);
      continue;
    }
    options.push_back(joined(spellings(argument)));
    if (is_flag(argument)) continue;
    branches += fmt::format("          {}) {} ;;\n", joined(spellings(argument), "|"),
                            bash_offer(argument));
  }
  return fmt::format(
      "      {})\n        options='{}'\n        case $option in\n{}          *) {} ;;\n"
      "        esac ;;\n",
      command.name, joined(options), branches, positional.empty() ? "offer=(-W '')" : positional);
}

constexpr std::string_view zsh_script = R"sh(#compdef culprit
local -a commands=({commands}
)
if ((CURRENT == 2)); then
  if [[ $PREFIX == -* ]]; then compadd -- --help --version; else _describe command commands; fi
  return
fi
if ((${{words[(i)--]}} < CURRENT)); then
  _files
  return
fi
shift words
((CURRENT--))
case $words[1] in
{cases}esac
)sh";

std::string zsh_text(std::string text) {
  for (const std::string special : {"\\", "[", "]", ":"}) {
    text = replace_all(text, special, "\\" + special);
  }
  return text;
}

/// Specifications for _arguments.
Words zsh_specifications(const Argument& argument) {
  const Offer offer = offer_for(argument);
  const std::string action = offer == Offer::choices   ? "(" + joined(argument.choices) + ")"
                             : offer == Offer::folders ? "_files -/"
                             : offer == Offer::files   ? "_files"
                                                       : " ";
  const std::string star = repeats(argument) ? "*" : "";
  const std::string help = zsh_text(argument.help);
  if (!is_option(argument)) return {fmt::format("{}:{}:{}", star, help, action)};
  Words specifications;
  for (const std::string& name : spellings(argument)) {
    specifications.push_back(is_flag(argument)
                                 ? fmt::format("{}[{}]", name, help)
                                 : fmt::format("{}{}{}[{}]:value:{}", star, name,
                                               name.starts_with("--") ? "=" : "+", help, action));
  }
  return specifications;
}

/// Arguments for complete.
std::string fish_rule(const Argument& argument) {
  std::string rule;
  if (is_option(argument)) {
    for (const std::string& name : spellings(argument)) {
      rule += fmt::format(" {} {}", name.starts_with("--") ? "-l" : "-s", trim(name, "-"));
    }
    rule += fmt::format("{} -d {}", is_flag(argument) ? "" : " -r", shell_word(argument.help));
  }
  const Offer offer = offer_for(argument);
  if (offer == Offer::files) return rule + " -F";
  if (offer == Offer::folders) return rule + " -a '(__fish_complete_directories)'";
  return offer == Offer::choices ? rule + " -f -a " + shell_word(joined(argument.choices))
                                 : rule + " -f";
}

}  // namespace

std::string bash_completions(const std::list<Subcommand>& commands) {
  Words names;
  std::string cases;
  for (const Subcommand& command : commands) {
    names.push_back(command.name);
    cases += bash_case(command);
  }
  return fmt::format(bash_script, fmt::arg("commands", joined(names)), fmt::arg("cases", cases));
}

std::string zsh_completions(const std::list<Subcommand>& commands) {
  std::string described;
  std::string cases;
  for (const Subcommand& command : commands) {
    described += "\n  " + shell_word(command.name + ":" + command.help);
    cases += fmt::format("  {})\n    _arguments", command.name);
    for (const Argument& argument : arguments_of(command)) {
      for (const std::string& specification : zsh_specifications(argument)) {
        cases += " \\\n      " + shell_word(specification);
      }
    }
    cases += " ;;\n";
  }
  return fmt::format(zsh_script, fmt::arg("commands", described), fmt::arg("cases", cases));
}

std::string fish_completions(const std::list<Subcommand>& commands) {
  std::string script =
      "# Completions for culprit in fish.\n"
      "complete -c culprit -f\n"
      "complete -c culprit -n __fish_use_subcommand -l help -d 'Show the commands'\n"
      "complete -c culprit -n __fish_use_subcommand -l version -d 'Show the version'\n";
  for (const Subcommand& command : commands) {
    script += fmt::format("complete -c culprit -n __fish_use_subcommand -a {} -d {}\n",
                          command.name, shell_word(command.help));
    for (const Argument& argument : arguments_of(command)) {
      script += fmt::format("complete -c culprit -n '__fish_seen_subcommand_from {}'{}\n",
                            command.name, fish_rule(argument));
    }
  }
  return script;
}

}  // namespace culprit::cli
