#include "analysis/instrument/wrapper/wrapper.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <set>

#include "analysis/instrument/wrapper/invocation.h"
#include "analysis/runner/build/state_file.h"
#include "analysis/runner/build/toolchain.h"
#include "analysis/runner/build/user_files.h"
#include "analysis/runner/config/role_rules.h"
#include "analysis/support/arguments.h"
#include "analysis/support/quoting.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

using Words = std::vector<std::string>;
using Goal = Invocation::Goal;

/// Clang's errors for what GCC accepts with a warning.
constexpr std::array lenient_flags = {"-Qunused-arguments",
                                      "-Wno-unknown-warning-option",
                                      "-Wno-ignored-optimization-argument",
                                      "-Wno-error=implicit-function-declaration",
                                      "-Wno-error=implicit-int",
                                      "-Wno-error=int-conversion",
                                      "-Wno-error=incompatible-pointer-types",
                                      "-Wno-error=incompatible-function-pointer-types",
                                      "-Wno-error=return-mismatch",
                                      "-Wno-error=c++11-narrowing",
                                      "-Wno-error=register",
                                      "-Wno-error=reserved-user-defined-literal",
                                      "-Wno-error=missing-template-arg-list-after-template-kw"};

/// A file in memory that Clang inherits and opens by name. It lasts as long as the wrapper.
struct MemoryFile {
  int descriptor = memfd_create("culprit-cc", 0);

  std::string path() const { return fmt::format("/proc/self/fd/{}", descriptor); }
};

struct Outcome {
  int status = 0;
  std::string errors;
  Words arguments{};
};

/// Holds back Clang's errors, as the wrapper may yet mend their cause. Unlike run_process, this
/// leaves the caller's descriptors and process group to Clang.
Outcome run_clang(bool cxx, Words arguments) {
  constexpr std::size_t longest_command = 100'000;
  if (fmt::formatted_size("{}", fmt::join(arguments, " ")) > longest_command) {
    std::string text;
    for (const std::string& word : arguments) {
      text += double_quoted(word) + "\n";
    }
    const MemoryFile response;
    write_file(response.path(), text);
    arguments = {"@" + response.path()};
  }
  const std::string program = clang_path(cxx);
  arguments.insert(arguments.begin(), program);

  const MemoryFile errors;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, errors.descriptor, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, program.c_str(), &actions, nullptr,
                                pointers_to(arguments).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw Error("cannot run " + program, "Install it: apt install clang-22");
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          read_file(errors.path())};
}

/// The build of Culprit's through whose link this wrapper was called, if any.
std::optional<Toolchain> calling_toolchain() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const fs::path link = fs::absolute(reinterpret_cast<const char*>(getauxval(AT_EXECFN)));
  Toolchain toolchain(link.lexically_normal().parent_path().parent_path());
  if (!fs::is_symlink(toolchain.lib()) || !fs::exists(toolchain.settings())) return std::nullopt;
  return toolchain;
}

/// For a build that the user runs in their own tree.
WrapperSettings settings_for(const fs::path& source) {
  const char* chosen = std::getenv("CULPRIT_ROOT");
  const fs::path here = fs::current_path();
  fs::path root;
  if (chosen != nullptr && *chosen != '\0') {
    root = open_project(chosen).root;
  } else {
    root = enclosing_project(here).root;
    if (!within(fs::weakly_canonical(here / source), root)) root = enclosing_project(source).root;
  }

  WrapperSettings settings = {.root = root};
  for (const RoleRule& rule : role_rules(root, read_config(root))) {
    settings.roles.push_back(to_string(rule));
  }
  for (fs::path folder = here; folder != root && within(folder, root);
       folder = folder.parent_path()) {
    if (is_build_folder(folder)) {
      settings.roles.push_back("generated:/" + within(folder, root)->string());
    }
  }
  return settings;
}

Words plugin_flags(const WrapperSettings& settings) {
  Words flags = {"-O0", "-g", "-fplugin=" + plugin_path().string(),
                 "-fplugin-arg-culprit-root=" + settings.root};
  for (const std::string& rule : settings.roles) {
    flags.push_back("-fplugin-arg-culprit-role=" + rule);
  }
  return flags;
}

/// Has the user's own build make objects anew when the plugin or the roles change.
Words dependency_flags(const WrapperSettings& settings) {
  Words flags;
  for (const fs::path& file : {plugin_path(), fs::path(settings.root) / config_name}) {
    if (fs::exists(file)) append(flags, {"-Xclang", "-fdepfile-entry=" + file.string()});
  }
  return flags;
}

Words runtime_flags(const fs::path& folder) {
  Words flags;
  for (const std::string& flag :
       Words{"--push-state", "--no-as-needed", "-Bdynamic", folder / runtime_path().filename(),
             "--pop-state", "-rpath", folder}) {
    append(flags, {"-Xlinker", flag});
  }
  return flags;
}

/// ccache keys an object by its preprocessed source, which has lost the columns and the roles that
/// the object's graph holds. When preprocessing fails, it compiles without its cache.
bool is_ccache_preprocessing(const Invocation& invocation) {
  std::error_code unknown;
  return invocation.goal == Goal::text &&
         fs::read_symlink(fmt::format("/proc/{}/exe", getppid()), unknown).filename() == "ccache";
}

Words absolute_paths(Words paths) {
  for (std::string& path : paths) path = fs::absolute(path).lexically_normal();
  return paths;
}

CompilerCall describe(const Invocation& invocation) {
  CompilerCall call = {.outputs = absolute_paths(invocation.outputs),
                       .sources = absolute_paths(invocation.sources),
                       .objects = absolute_paths(invocation.other_inputs),
                       .links = invocation.goal == Goal::link,
                       .was_strict = invocation.was_strict,
                       .directory = fs::current_path()};
  for (const char* variable : search_variables) {
    const char* value = std::getenv(variable);
    call.search_paths.emplace_back(value != nullptr ? value : "");
  }
  for (const std::string& flag : invocation.arguments) {
    if (flag.starts_with("-L")) call.objects.push_back(flag.substr(2));
  }
  return call;
}

/// Runs Clang until it has no more flags to complain of.
Outcome compile(bool cxx, Invocation& invocation, const Words& before, const Words& after) {
  for (;;) {
    Words arguments = before;
    append(arguments, invocation.arguments);
    append(arguments, after);
    Outcome outcome = run_clang(cxx, arguments);
    outcome.arguments = std::move(arguments);
    if (outcome.status == 0 || !drop_rejected_flags(invocation, outcome.errors)) return outcome;
  }
}

/// lld is several times quicker, but the project was written for the system's linker.
Outcome link(bool cxx, Invocation& invocation, const Words& before, const Words& after) {
  const bool can_retry = std::ranges::count(invocation.sources, "-") == 0;
  if (can_retry && !invocation.chooses_linker &&
      fs::exists(clang_path(false).parent_path() / "ld.lld")) {
    Words with_lld = after;
    append(with_lld, {"-fuse-ld=lld", "-Wl,--undefined-version,-z,nostart-stop-gc"});
    Outcome outcome = compile(cxx, invocation, before, with_lld);
    if (outcome.status == 0 || !has_any(outcome.errors, {"ld.lld:"})) return outcome;
  }
  return compile(cxx, invocation, before, after);
}

Outcome instrument(bool cxx, Invocation& invocation, Words before) {
  const std::optional<Toolchain> toolchain = calling_toolchain();
  const fs::path libraries = toolchain ? toolchain->lib() : runtime_path().parent_path();
  WrapperSettings settings;
  if (toolchain) settings = decode<WrapperSettings>(read_file(toolchain->settings()));

  const MemoryFile headers;
  if (!invocation.sources.empty()) {
    if (!toolchain) settings = settings_for(invocation.sources[0]);
    append(before, plugin_flags(settings));
    // Nobody reads the warnings of Culprit's own build, and they would bury its errors.
    append(before, toolchain ? Words{"-w"} : dependency_flags(settings));
    if (settings.track_headers) {
      append(before, {"-Xclang", "-header-include-file", "-Xclang", headers.path(), "-Xclang",
                      "-sys-header-deps"});
    }
  }

  CompilerCall call = describe(invocation);
  const bool recorded =
      toolchain && !call.outputs.empty() && within(call.outputs[0], settings.root);
  if (recorded && (call.links || settings.track_headers)) {
    save_state(toolchain->record_of(call.outputs[0]), call);
  }
  const auto start = std::chrono::steady_clock::now();
  Outcome outcome = call.links ? link(cxx, invocation, before, runtime_flags(libraries))
                               : compile(cxx, invocation, before, {});
  if (recorded && outcome.status == 0) {
    const Words listed = split(read_file(headers.path()), "\n");
    for (const std::string& header : std::set(listed.begin(), listed.end())) {
      call.headers.push_back(fs::absolute(header));
    }
    call.finished = true;
    call.arguments = {clang_path(cxx)};
    append(call.arguments, outcome.arguments);
    call.milliseconds = (std::chrono::steady_clock::now() - start) / std::chrono::milliseconds(1);
    save_state(toolchain->record_of(call.outputs[0]), call);
  }
  if (toolchain && outcome.status != 0 && has_any(outcome.errors, {" generated."})) {
    write_file(toolchain->rejection_mark(), "");
  }
  return outcome;
}

}  // namespace

int run_wrapper(bool cxx, const Words& arguments) {
  Invocation invocation = parse_invocation(arguments, fs::current_path().native());
  if (is_ccache_preprocessing(invocation)) return 1;

  Words before(lenient_flags.begin(), lenient_flags.end());
  if (isatty(STDERR_FILENO) != 0) before.emplace_back("-fcolor-diagnostics");
  const bool makes_code = invocation.has_inputs() && invocation.goal != Goal::text;
  const Outcome outcome = makes_code && !invocation.is_feature_check
                              ? instrument(cxx, invocation, before)
                              : compile(cxx, invocation, before, {});
  std::fwrite(outcome.errors.data(), 1, outcome.errors.size(), stderr);
  return outcome.status;
}

}  // namespace culprit
