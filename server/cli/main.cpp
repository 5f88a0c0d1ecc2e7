// Parses the command line and runs the subcommand that it names.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <list>

#include "analysis/support/text.h"
#include "analysis/support/words.h"
#include "server/cli/command.h"
#include "server/cli/interruption.h"
#include "server/cli/terminal.h"

namespace culprit::cli {
namespace {

std::list<Subcommand>& registry() {
  static std::list<Subcommand> registered;
  return registered;
}

std::string footer_of(const std::vector<Example>& examples) {
  std::string text = "Examples:";
  for (const auto& [command, effect] : examples) {
    text += fmt::format("\n  {}\n      {}", command, effect);
  }
  return text;
}

void add_argument(CLI::App& parser, const Argument& argument) {
  const auto add = [&]<class Value>(Value* target) {
    if constexpr (std::is_same_v<Value, bool>) {
      return parser.add_flag(argument.name, *target, argument.help);
    } else if constexpr (requires { target->has_value(); }) {
      using Number = Value::value_type;
      return parser
          .add_option_function<Number>(
              argument.name, [target](Number value) { *target = value; }, argument.help)
          ->check(CLI::Range(0.0, 1e9).description(""));
    } else {
      CLI::Option* option = parser.add_option(argument.name, *target, argument.help);
      // An option that can repeat must not swallow the positionals after it.
      return argument.name.starts_with('-') ? option->allow_extra_args(false) : option;
    }
  };
  CLI::Option* option = std::visit(add, argument.target);
  option->required(argument.required)->envname(argument.variable);
  if (!argument.choices.empty()) option->check(CLI::IsMember(argument.choices));
}

int run_guarded(const Subcommand& subcommand) {
  const auto complain = [](std::string_view cause, std::string_view remedy) {
    fmt::print(stderr, "culprit: {}\n", printable_lines(trim(cause)));
    if (!remedy.empty()) fmt::print(stderr, "{}\n", printable_lines(trim(remedy)));
    return exit_trouble;
  };
  try {
    ProgressBar bar;
    return subcommand.run(bar.monitor(stop_on_interruption()));
  } catch (const Cancelled&) {
    return interruption_status();
  } catch (const Error& error) {
    return complain(error.what(), error.remedy());
  } catch (const std::exception& error) {
    return complain(error.what(), "");
  }
}

int run_program(int count, char** words) {
  CLI::App parser("Culprit finds the line that makes a C or C++ test fail, and says why.",
                  "culprit");
  parser.set_version_flag("--version", "culprit " CULPRIT_VERSION);
  std::vector<Example> first_steps;
  for (const Subcommand& subcommand : subcommands()) {
    CLI::App* own = parser.add_subcommand(subcommand.name, subcommand.help);
    own->footer(footer_of(subcommand.examples));
    for (const Argument& argument : subcommand.arguments) add_argument(*own, argument);
    if (is_any(subcommand.name, {"run", "explain", "fix", "debug"})) {
      first_steps.push_back(subcommand.examples.front());
    }
  }
  parser.require_subcommand(0, 1)->footer(footer_of(first_steps) +
                                          "\n\n`culprit COMMAND --help` has more.");

  char** const end = words + count;
  const auto named = std::ranges::find(subcommands(), count > 1 ? words[1] : "", &Subcommand::name);
  if (named != subcommands().end() && named->trailing != nullptr) {
    char** const dashes = std::find(words, end, std::string_view("--"));
    named->trailing->assign(std::min(dashes + 1, end), end);
    count = dashes - words;
  }
  try {
    parser.parse(count, words);
  } catch (const CLI::ParseError& error) {
    return parser.exit(error) == 0 ? exit_success : exit_trouble;
  }
  if (named != subcommands().end()) return run_guarded(*named);
  fmt::print(stderr, "{}", parser.help());
  return exit_trouble;
}

}  // namespace

const std::list<Subcommand>& subcommands() { return registry(); }

Registration::Registration(Subcommand (*make)()) {
  registry().push_back(make());
  registry().sort([](const Subcommand& a, const Subcommand& b) {
    return std::pair(a.name != "run", a.name) < std::pair(b.name != "run", b.name);
  });
}

}  // namespace culprit::cli

int main(int count, char** words) { return culprit::cli::run_program(count, words); }
