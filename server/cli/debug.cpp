// culprit debug: gdb or lldb on the failing test, stopped at a suspect's suspicious execution.
#include <fmt/format.h>
#include <unistd.h>

#include <charconv>
#include <cstring>
#include <memory>
#include <nlohmann/json.hpp>

#include "analysis/support/arguments.h"
#include "analysis/support/quoting.h"
#include "analysis/support/text.h"
#include "analysis/support/words.h"
#include "server/cli/output.h"
#include "server/cli/replay.h"
#include "server/cli/target.h"
#include "server/cli/terminal.h"

namespace culprit::cli {
namespace {

using Words = std::vector<std::string>;

struct Options {
  std::string suspect;
  std::string folder = ".";
  std::string debugger;
  bool print = false;
  Words for_debugger;
};

/// Both debuggers read double quotes alike, and end a command at a line break.
std::string in_quotes(const std::string& text) {
  if (text.find('\n') != std::string::npos)
    throw Error("a debugger cannot be given " + printable(text));
  return double_quoted(text);
}

class Session {
 public:
  Session(const Project& project, const Suspect& suspect, Replay replay)
      : project_(project),
        suspect_(suspect),
        replay_(std::move(replay)),
        command_(replay_.command) {}

  Words gdb_breakpoints() const {
    const std::string stop = replay_.probe_is_late
                                 ? fmt::format("tbreak -source {} -line {}",
                                               in_quotes(suspect_.location.file), suspect_.line())
                                 : "tbreak *(*(char**)&__culprit_caller)";
    if (!replay_.waits_for_probe) return {"set breakpoint pending on", stop};
    // A breakpoint's commands cannot be given on one line.
    const fs::path script = project_.state / "debug" / "stop.gdb";
    write_file(script,
               fmt::format("break __culprit_stop\ncommands\nsilent\n{}\ncontinue\nend\n", stop));
    return {"set breakpoint pending on", "source " + script.string()};
  }

  Words lldb_breakpoints() const {
    const std::string stop =
        "breakpoint set --one-shot true " +
        (replay_.probe_is_late ? fmt::format("--file {} --line {}",
                                             in_quotes(suspect_.location.file), suspect_.line())
                               : "--address *(char**)&__culprit_caller");
    if (!replay_.waits_for_probe) return {stop};
    return {"breakpoint set --name __culprit_stop --auto-continue true --command " +
            in_quotes(stop)};
  }

  std::string to_json() const {
    nlohmann::ordered_json launch = {
        {"program", command_.arguments.front()},
        {"args", Words(command_.arguments.begin() + 1, command_.arguments.end())},
        {"cwd", command_.directory},
        {"env", command_.environment},
        {"gdbCommands", gdb_breakpoints()},
        {"lldbCommands", lldb_breakpoints()}};
    launch["sourceMap"] = nlohmann::ordered_json::object({{project_.copy(), project_.root}});
    if (command_.input) launch["stdin"] = *command_.input;
    return launch.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
  }

  Words gdb_words() const {
    Words commands = gdb_breakpoints();
    // The environment goes through a wrapper, so that it cannot disturb gdb or its shell.
    std::string wrapper = "set exec-wrapper env";
    for (const std::string& assignment : assignments()) wrapper += " " + shell_word(assignment);
    std::string run = "run";
    for (std::size_t i = 1; i < command_.arguments.size(); ++i)
      run += " " + shell_word(command_.arguments[i]);
    run += " < " + shell_word(command_.input.value_or("/dev/null").string());
    commands.insert(commands.end(), {wrapper, "set debuginfod enabled off", run});
    Words words{"--quiet", "--se=" + command_.arguments.front(), "-ex",
                fmt::format("set substitute-path {} {}", in_quotes(project_.copy()),
                            in_quotes(project_.root))};
    for (const std::string& command : commands) words.insert(words.end(), {"-ex", command});
    return words;
  }

  Words lldb_words() const {
    Words commands = lldb_breakpoints();
    for (const std::string& assignment : assignments()) {
      commands.push_back("settings append target.env-vars " + in_quotes(assignment));
    }
    commands.push_back(fmt::format("settings set target.source-map {} {}",
                                   in_quotes(project_.copy()), in_quotes(project_.root)));
    commands.push_back("process launch --stdin " + in_quotes(command_.input.value_or("/dev/null")));
    Words words;
    for (const std::string& command : commands) words.insert(words.end(), {"--one-line", command});
    return words;
  }

  /// Replaces this process, since the debugger needs the terminal and its signals to itself.
  [[noreturn]] void start(const fs::path& debugger, const Words& extra) const {
    const bool is_lldb = debugger.filename().string().find("lldb") != std::string::npos;
    Words words = is_lldb ? lldb_words() : gdb_words();
    words.insert(words.begin(), debugger);
    words.insert(words.end(), extra.begin(), extra.end());
    if (is_lldb) {
      words.emplace_back("--");
      words.insert(words.end(), command_.arguments.begin(), command_.arguments.end());
    }
    fs::current_path(command_.directory);
    execv(debugger.c_str(), pointers_to(words).data());
    throw Error(fmt::format("cannot start {}: {}", debugger.string(), std::strerror(errno)));
  }

 private:
  Words assignments() const {
    Words all;
    for (const auto& [name, value] : command_.environment) all.push_back(name + "=" + value);
    return all;
  }

  const Project& project_;
  const Suspect& suspect_;
  Replay replay_;
  const Command& command_;
};

fs::path find_debugger(const std::string& wanted) {
  for (const std::string& name : wanted.empty() ? Words{"gdb", "lldb", "lldb-22"} : Words{wanted}) {
    if (const auto found = find_program(name)) return fs::absolute(*found);
  }
  throw Error(wanted.empty() ? "neither gdb nor lldb is installed" : "cannot find " + wanted,
              "Install the gdb package.");
}

Target find_suspect(const Options& options) {
  std::size_t rank = 0;
  const char* end = options.suspect.data() + options.suspect.size();
  if (std::from_chars(options.suspect.data(), end, rank).ptr != end)
    return find_line(options.suspect, options.folder);
  const Project project = enclosing_project(options.folder);
  const std::vector<Suspect> suspects = require_diagnosis(project, {}).suspects;
  if (rank < 1 || rank > suspects.size()) {
    throw Error(fmt::format("there is no suspect {}: the latest run has {}", options.suspect,
                            counted(suspects.size(), "suspect")));
  }
  return {project, {suspects[rank - 1].location.file, suspects[rank - 1].line()}};
}

int debug(const Options& options, const Monitor& monitor) {
  const fs::path debugger = options.print ? "" : find_debugger(options.debugger);
  const Target target = find_suspect(options);
  const Diagnosis diagnosis = diagnosis_explaining(target, {});
  const Suspect& suspect = suspect_at(diagnosis, target.line);
  const Session session(target.project, suspect,
                        find_replay(target.project, diagnosis, suspect, monitor));
  if (options.print) {
    deliver(session.to_json());
    return exit_success;
  }
  if (!diagnosis.stale_files.empty()) {
    monitor.note(listed(diagnosis.stale_files, 3) +
                 " changed after the run, so lines may not match the program.");
  }
  monitor.note(fmt::format("Stopping {} at {}:{}. {}", suspect.explanation->execution->test,
                           suspect.location.file, suspect.line(),
                           suspect.explanation->sentences.front()));
  session.start(debugger, options.for_debugger);
}

const Registration registration([] {
  const auto options = std::make_shared<Options>();
  return Subcommand{
      "debug",
      "Stop in a debugger at a suspect's suspicious execution; words after -- go to the debugger",
      {{.name = "SUSPECT",
        .help = "Its rank, or FILE:LINE",
        .target = &options->suspect,
        .required = true},
       {.name = "DIR", .help = "The project (default: this folder)", .target = &options->folder},
       {.name = "--debugger",
        .help = "A gdb or an lldb (default: the first that is installed)",
        .target = &options->debugger},
       {.name = "--print",
        .help = "Print, as JSON, what an editor needs to start its own debugger",
        .target = &options->print}},
      &options->for_debugger,
      [options](const Monitor& monitor) { return debug(*options, monitor); },
      {{"culprit debug 1", "Stop in a debugger at the first suspect."},
       {"culprit debug src/ring.cpp:18 --debugger lldb", "Stop in lldb at that line."}}};
});

}  // namespace
}  // namespace culprit::cli
