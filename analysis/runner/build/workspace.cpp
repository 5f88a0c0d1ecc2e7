#include "analysis/runner/build/workspace.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <fstream>

#include "analysis/runner/build/failure.h"
#include "analysis/runner/build/state_file.h"
#include "analysis/support/machine.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

fs::path log_of(const Project& project) { return project.state / "build/log"; }

bool tracks_own_dependencies(BuildSystem system) {
  return system == BuildSystem::cmake || system == BuildSystem::meson;
}

bool is_build_file(const std::string& path) {
  const std::string name = lower(fs::path(path).filename().native());
  return has_any(name, {"makefile"}) || name.starts_with("configure") ||
         ends_with_any(name, {".mk", ".mak", ".make", ".m4"});
}

/// Reads ninja's "[3/40] what".
Progress progress_of(const std::string& stage, std::string_view line) {
  Progress progress = {.stage = stage};
  const char* end = line.data() + line.size();
  if (!line.starts_with('[')) return progress;
  const char* slash = std::from_chars(line.data() + 1, end, progress.done).ptr;
  if (slash == end || *slash != '/') return {.stage = stage};
  std::from_chars(slash + 1, end, progress.total);
  progress.detail = fs::path(line.substr(line.rfind(' ') + 1)).filename();
  return progress;
}

}  // namespace

Workspace::Workspace(const Project& project, const Config& config, const BuildPlan& plan,
                     const Monitor& monitor)
    : project(project),
      config(config),
      plan(plan),
      monitor(monitor),
      toolchain(Toolchain::of(project)),
      copy(project, config.exclude, monitor),
      environment(config.environment) {
  WrapperSettings settings = {.root = project.copy(),
                              .track_headers = !tracks_own_dependencies(plan.system)};
  for (const RoleRule& rule : plan.roles) settings.roles.push_back(to_string(rule));
  identity_ = fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}", Toolchain::fingerprint(), encode(settings),
                          to_string(plan.system), plan.root.string(), plan.build_folder.string(),
                          config.build.value_or(""), settings.track_headers ? options_stamp() : "");
  toolchain.install(settings);
  write_file(log_of(project), "");
  if (copy.is_fresh() || read_if_present(memo("identity")) != identity_) {
    start_afresh();
  } else {
    copy.update();
  }
}

fs::path Workspace::in_copy(const fs::path& relative) const {
  return relative.empty() ? project.copy() : project.copy() / relative;
}

void Workspace::start_afresh() {
  fs::remove(memo("identity"));
  copy.discard();
  fs::remove_all(memo(""));
  toolchain.forget_calls();
  copy.update();
  write_file(memo("identity"), identity_);
}

std::vector<std::string> Workspace::options(bool with_inherited) const {
  std::vector<std::string> options;
  if (with_inherited) options = plan.inherited_options;
  options.insert(options.end(), plan.options.begin(), plan.options.end());
  for (std::string& option : options) {
    if (plan.existing_build && is_build_folder(project.root / *plan.existing_build) &&
        has_any(option, {(project.root / *plan.existing_build).native()})) {
      continue;  // The copy has no such files.
    }
    if (option.ends_with(project.root.native())) {
      option =
          option.substr(0, option.size() - project.root.native().size()) + project.copy().native();
    } else if (!has_any(option, {project.copy().native()})) {
      option = replace_all(option, project.root.native() + "/", project.copy().native() + "/");
    }
  }
  return options;
}

std::string Workspace::options_stamp() const {
  std::string stamp = fmt::format("{}\n{}\n{}\n", plan.preset, fmt::join(options(true), "\n"),
                                  fmt::join(config.targets, " "));
  for (const auto& [name, value] : config.environment) stamp += name + "=" + value + "\n";
  for (const char* name : {"CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS"}) {
    stamp += environment_variable(name) + "\n";
  }
  return stamp;
}

Command Workspace::with_compilers(Command command) const {
  auto& variables = command.environment;
  variables.insert(environment.begin(), environment.end());
  for (const bool cxx : {false, true}) {
    // Scripts do not quote $CC, so a path that needs quotes is left to PATH.
    const fs::path path = toolchain.compiler(cxx);
    variables[cxx ? "CXX" : "CC"] = shell_word(path.native()) == path ? path : path.filename();
  }
  const std::string path =
      variables.contains("PATH") ? variables["PATH"] : environment_variable("PATH");
  variables["PATH"] = toolchain.bin().string() + ":" + path;
  // Culprit may itself be a step of a Makefile.
  for (const char* name : {"MAKEFLAGS", "MAKELEVEL"}) {
    if (std::getenv(name) != nullptr) command.unset.emplace_back(name);
  }
  return command;
}

Command Workspace::as_step(const Command& command) const {
  Command step = with_compilers(command);
  step.environment.insert({{"CCACHE_DISABLE", "1"},
                           {"NINJA_STATUS", "[%f/%t] "},
                           {"GIT_CEILING_DIRECTORIES", project.state},
                           {"GIT_TERMINAL_PROMPT", "0"},
                           {"LANGUAGE", "C"}});
  step.unset.insert(step.unset.end(), {"CULPRIT_TRACES", "CLICOLOR_FORCE", "GIT_DIR",
                                       "GIT_INDEX_FILE", "GIT_WORK_TREE"});
  return step;
}

ProcessResult Workspace::attempt(const std::string& stage, const Command& command,
                                 const std::function<bool(std::string_view)>& hopeless) const {
  monitor.progress({.stage = stage});
  std::string so_far;
  const auto show = [&](std::string_view bytes) {
    if (hopeless) so_far += bytes;
    bytes = trim(bytes);
    const Progress progress = progress_of(stage, bytes.substr(bytes.rfind('\n') + 1));
    if (progress.total > 0) monitor.progress(progress);
  };
  ProcessOptions options = {
      .stop = monitor.stop, .on_output = show, .output_limit = std::size_t{64} << 20};
  if (hopeless) {
    static constexpr std::chrono::milliseconds interval{200};
    options.timeout = interval;
    options.more_time = [&] { return hopeless(so_far) ? std::chrono::milliseconds{} : interval; };
  }
  ProcessResult result = run_process(as_step(command), options);
  std::ofstream(log_of(project), std::ios::app) << "$ " << to_shell(command) << "\n"
                                                << result.output;
  return result;
}

ProcessResult Workspace::run(const std::string& stage, const Command& command) const {
  ProcessResult result = attempt(stage, command);
  if (!result.succeeded()) fail(stage, result);
  return result;
}

void Workspace::fail(const std::string& stage, const ProcessResult& result) const {
  throw explain_failure(project, plan, stage == configuring, result, log_of(project));
}

std::vector<std::string> Workspace::configure_with_guesses(
    const std::function<ProcessResult(bool)>& configure) const {
  const ProcessResult first = configure(true);
  if (first.succeeded()) return {};
  if (!plan.guessed || !configure(false).succeeded()) fail(configuring, first);
  return {fmt::format("Configuring failed with {}, so the project's defaults are used.",
                      plan.preset.empty() ? "those options" : "that preset")};
}

void Workspace::rebuild_if_needed(const std::function<void()>& build) {
  const Changes& changes = copy.changes();
  // An archive would keep the object of a source that is gone, and new flags rebuild nothing.
  const auto is_build_script = [&](const std::string& path) {
    return is_build_file(path) ||
           (!is_c_or_cpp(path) && has_any(config.build.value_or(""), {path}));
  };
  if (std::ranges::any_of(changes.removed, is_c_or_cpp) ||
      std::ranges::any_of(changes.edited, is_build_script)) {
    start_afresh();
  }
  std::error_code never;
  const fs::file_time_type last_build = fs::last_write_time(memo("built"), never);
  if (!toolchain.remove_stale_outputs(last_build) && !copy.changes().any()) return;
  try {
    build();
  } catch (const Cancelled&) {
    throw;
  } catch (const Error&) {
    if (copy.is_fresh() || fs::exists(toolchain.rejection_mark())) throw;
    start_afresh();
    build();
  }
  write_file(memo("built"), "done");
}

std::string switched_on_note(const std::vector<std::string>& options) {
  return fmt::format("Tests were off, and are switched on with {}.", fmt::join(options, " "));
}

std::string jobs_flag() { return fmt::format("-j{}", usable_cores()); }

}  // namespace culprit
