#include "server/cli/manual_page.h"

#include <fmt/format.h>

#include <algorithm>

#include "server/cli/usage.h"

namespace culprit::cli {
namespace {

constexpr std::string_view opening = R"(.TH CULPRIT 1 "" "Culprit )" CULPRIT_VERSION R"("
.nh
.ad l
.SH NAME
culprit \- find the line that makes a C or C++ test fail, and say why
.SH SYNOPSIS
.B culprit
.I COMMAND
.RI [ ARGUMENT ]...
.br
.B culprit
.RI [ COMMAND ]
.B \-\-help
.br
.B culprit \-\-version
.br
.BR culprit\-cc " | " culprit\-c++
.RI [ "COMPILER ARGUMENT" ]...
.SH DESCRIPTION
.B culprit run
builds a private copy of a project with probes, runs its tests, and ranks and
explains the lines that may be to blame for those that fail.
It changes nothing in the project.
Results go to standard output, and progress to standard error.
.PP
.B culprit\-cc
and
.B culprit\-c++
take a compiler's arguments and add the probes to a build of your own, for
.BR "culprit record" .
.SH COMMANDS
)";

constexpr std::string_view closing = R"(.SH EXIT STATUS
.TP
.B 0
Success; for
.B run
and
.BR report ,
no test fails.
.TP
.B 1
Tests fail, and there is a diagnosis.
.TP
.B 2
Culprit could not do its job.
Standard error has the cause and the remedy.
.PP
.B record
exits as its command did.
.SH ENVIRONMENT
.TP
.B CULPRIT_STATE
The folder for private copies, builds and results.
By default it is
.IR $XDG_CACHE_HOME/culprit ,
or
.IR \(ti/.cache/culprit .
.TP
.B CULPRIT_ROOT
The project's folder, for the compiler wrappers in a build of your own.
.TP
.B NO_COLOR
Turns colour off.
.SH FILES
.TP
.I culprit.toml
In a project's root, says how to build and test it where Culprit cannot tell.
.SH SEE ALSO
The full manual is in
.IR share/doc/culprit ,
beside the
.I bin
folder that holds the program.
)";

/// Text that starts no request, and whose ASCII stays ASCII, so that it can be pasted into a shell.
std::string literal(std::string_view text) {
  std::string escaped = replace_all(text, "\\", "\\e");
  for (const auto& [character, name] :
       {std::pair("-", "\\-"), {"'", "\\(aq"}, {"`", "\\(ga"}, {"~", "\\(ti"}, {"^", "\\(ha"}}) {
    escaped = replace_all(escaped, character, name);
  }
  return "\\&" + escaped;
}

std::string bold(std::string_view text) { return "\\fB" + literal(text) + "\\fR"; }
std::string italic(std::string_view text) { return "\\fI" + literal(text) + "\\fR"; }

std::string synopsis(const Subcommand& command) {
  std::string line = bold("culprit " + command.name);
  if (std::ranges::any_of(command.arguments, is_option)) line += " [" + italic("OPTION") + "]...";
  for (const Argument& argument : command.arguments) {
    if (is_option(argument)) continue;
    line += argument.required ? " " + italic(argument.name) : " [" + italic(argument.name) + "]";
    if (repeats(argument)) line += "...";
  }
  if (command.trailing != nullptr) line += " [" + bold("--") + " " + italic("WORD") + "...]";
  return line;
}

std::string describe(const Argument& argument) {
  std::string tag =
      is_option(argument) ? bold(replace_all(argument.name, ",", ", ")) : italic(argument.name);
  if (is_option(argument) && !is_flag(argument)) {
    tag += " " + italic(takes_number(argument) ? "NUMBER" : "VALUE");
  }
  std::string text = argument.help + ".";
  if (!argument.choices.empty()) {
    text += fmt::format(" One of: {}.", fmt::join(argument.choices, ", "));
  }
  if (is_option(argument) && repeats(argument)) text += " May be repeated.";
  if (!argument.variable.empty()) text += fmt::format(" ${} sets the default.", argument.variable);
  return fmt::format(".TP\n{}\n{}\n", tag, literal(text));
}

}  // namespace

std::string manual_page(const std::list<Subcommand>& commands) {
  std::string page(opening);
  for (const Subcommand& command : commands) {
    page += fmt::format(".SS {}\n{}\n.PP\n{}.\n", command.name, synopsis(command),
                        literal(command.help));
    for (const Argument& argument : command.arguments) page += describe(argument);
    page += ".PP\nExamples:\n.RS\n";
    for (const Example& example : command.examples) {
      page += fmt::format(".TP 4\n{}\n{}\n", bold(example.command), literal(example.effect));
    }
    page += ".RE\n";
  }
  return page.append(closing);
}

}  // namespace culprit::cli
