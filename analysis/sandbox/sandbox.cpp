#include "analysis/sandbox/sandbox.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <set>

#include "analysis/runner/build/user_files.h"
#include "analysis/runner/process.h"
#include "analysis/runner/spawn.h"
#include "analysis/support/arguments.h"
#include "analysis/support/machine.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

using Words = std::vector<std::string>;

/// A read-only mount still leads to the sockets below it, so /run, /var and homes are left out.
constexpr std::array system_folders = {"/usr",   "/bin",    "/sbin", "/lib",       "/lib32",
                                       "/lib64", "/libx32", "/etc",  "/nix/store", "/gnu/store"};
constexpr const char* warden_inside = "/.culprit/warden";

bool is_in_system(const fs::path& path) {
  return std::ranges::any_of(system_folders,
                             [&](const char* folder) { return within(path, folder).has_value(); });
}

std::uint64_t memory_for_sandboxes() {
  return std::uint64_t{1} * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2;
}

Words empty_folders() {
  std::set<std::string> folders = {"/tmp", "/var/tmp", "/dev/shm"};
  for (const char* name : {"HOME", "TMPDIR", "XDG_RUNTIME_DIR"}) {
    const fs::path folder = environment_variable(name);
    if (folder.is_absolute() && folder.has_relative_path() && !is_in_system(folder)) {
      folders.insert(folder);
    }
  }
  return {folders.begin(), folders.end()};
}

/// The command line for bubblewrap, and what the warden must then mount.
class Blueprint {
 public:
  explicit Blueprint(const SandboxPlan& plan) {
    add({"--unshare-all", "--unshare-user", "--disable-userns", "--as-pid-1", "--new-session"});
    add({"--cap-drop", "ALL", "--cap-add", "CAP_SYS_ADMIN", "--cap-add", "CAP_DAC_OVERRIDE"});
    // The overlay copies files up with the rights of the process that mounted it.
    add({"--cap-add", "CAP_FOWNER", "--cap-add", "CAP_CHOWN"});
    for (const char* folder : system_folders) add({"--ro-bind-try", folder, folder});
    add({"--proc", "/proc", "--dev", "/dev"});
    add({"--ro-bind", installation_root() / "lib/culprit/culprit-warden", warden_inside});
    add({"--ro-bind", plan.project, sandbox::project_inside});
    add({"--ro-bind", plan.layers, sandbox::layers_inside});
    add({"--dir", sandbox::scratch_inside, "--dir", sandbox::control_inside});

    layout = {.empty_folders = empty_folders(), .limits = plan.limits};
    for (const std::string& folder : layout.empty_folders) add({"--dir", folder});
    for (const fs::path& path : std::set(plan.readable.begin(), plan.readable.end())) {
      if (is_shown(path, plan)) add_view(path, path);
    }
    add_view(trial_runtime_folder(), plan.runtime_folder);
    for (const fs::path& path : std::set{plan.project, fs::canonical(plan.project)}) {
      layout.project_paths.push_back(path);
      add({"--dir", path});
    }
    add({"--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/", warden_inside});
  }

  Words arguments;
  sandbox::Layout layout;

 private:
  void add(const Words& words) { arguments.insert(arguments.end(), words.begin(), words.end()); }

  bool is_shown(const fs::path& path, const SandboxPlan& plan) const {
    const auto is_emptied = [&](const std::string& folder) {
      return within(folder, path).has_value();
    };
    const auto covers = [&](const sandbox::View& view) {
      return within(path, view.path).has_value();
    };
    std::error_code missing;
    return path.is_absolute() && fs::is_directory(path, missing) && !is_in_system(path) &&
           !within(path, plan.project) && !within(plan.project, path) &&
           !within(path, plan.runtime_folder.parent_path()) &&
           std::ranges::none_of(layout.empty_folders, is_emptied) &&
           std::ranges::none_of(layout.views, covers);
  }

  void add_view(const fs::path& source, const fs::path& path) {
    const std::string inside = fmt::format("/.culprit/views/{}", layout.views.size());
    layout.views.push_back({inside, path});
    add({"--ro-bind", source, inside, "--dir", path});
  }
};

}  // namespace

unsigned usual_sandbox_count() {
  constexpr std::uint64_t fair_amount = std::uint64_t{768} << 20;
  return std::clamp<std::uint64_t>(memory_for_sandboxes() / fair_amount, 1, usable_cores());
}

sandbox::Limits limits_for(unsigned sandboxes) {
  const std::uint64_t share = memory_for_sandboxes() / sandboxes;
  sandbox::Limits limits;
  limits.disk_bytes = std::min(limits.disk_bytes, share / 6);
  limits.memory_bytes = std::min(limits.memory_bytes, share - (2 * limits.disk_bytes));
  return limits;
}

fs::path trial_runtime_folder() { return installation_root() / "lib/culprit/trial"; }

Sandbox::Sandbox(SandboxPlan plan) : plan_(std::move(plan)) { start(); }

Sandbox::~Sandbox() { end(); }

void Sandbox::start() {
  const std::optional<fs::path> bubblewrap = find_program("bwrap");
  if (!bubblewrap) throw NoSandbox("bubblewrap is missing", "Install it: apt install bubblewrap");
  Blueprint blueprint(plan_);
  blueprint.arguments.insert(blueprint.arguments.begin(), *bubblewrap);
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_system_error("cannot make a socket");
  }
  socket_ = Descriptor(ends[0]);
  const Descriptor errors(memfd_create("culprit-sandbox", MFD_CLOEXEC));
  process_ = spawn({.arguments = blueprint.arguments,
                    .descriptors = {Descriptor(ends[1]).get(), errors.get(), errors.get()},
                    .keeps_environment = true});

  sandbox::send_message(socket_.get(), blueprint.layout);
  const auto trouble = sandbox::receive_message<std::string>(socket_.get());
  if (trouble && trouble->empty()) return;
  end();
  const std::string printed = read_file(fmt::format("/proc/self/fd/{}", errors.get()));
  throw NoSandbox(trouble.value_or(std::string(trim(printed))),
                  "It needs user namespaces, which containers often forbid, and Linux 5.11.");
}

// The warden is the sandbox's first process and leaves when the socket closes, upon which the
// kernel ends the rest.
void Sandbox::end() {
  socket_ = Descriptor();
  while (process_ != 0 && waitpid(process_, nullptr, 0) < 0 && errno == EINTR) continue;
  process_ = 0;
}

sandbox::Report Sandbox::run(const sandbox::Job& job, const std::stop_token& stop) {
  if (stop.stop_requested()) throw Cancelled();
  if (process_ == 0) start();
  std::optional<sandbox::Report> report;
  {
    const std::stop_callback on_stop(stop, [&] { shutdown(socket_.get(), SHUT_RDWR); });
    sandbox::send_message(socket_.get(), job);
    report = sandbox::receive_message<sandbox::Report>(socket_.get());
  }
  if (!report || stop.stop_requested()) end();
  if (stop.stop_requested()) throw Cancelled();
  // Only the program can have brought the warden down.
  return report ? std::move(*report)
                : sandbox::Report{.end = sandbox::Report::End::signalled, .code = SIGKILL};
}

}  // namespace culprit
