#include "analysis/sandbox/warden/processes.h"

#include <linux/capability.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "analysis/runner/test_limits.h"
#include "analysis/support/arguments.h"

namespace culprit::sandbox {
namespace {

constexpr int tick_milliseconds = 10;

void lower_limit(int resource, rlim_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = limit.rlim_max = std::min(value, limit.rlim_max);
  setrlimit(resource, &limit);
}

/// bubblewrap has set no_new_privs, so no program can bring them back.
bool drop_privileges() {
  __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> none{};
  return syscall(SYS_capset, &header, none.data()) == 0;
}

bool confine(const Limits& limits) {
  setpgid(0, 0);
  // With a core limit of 1, and with no other, the kernel calls no crash reporter.
  lower_limit(RLIMIT_CORE, 1);
  lower_limit(RLIMIT_FSIZE, limits.disk_bytes);
  lower_limit(RLIMIT_STACK, test_stack_bytes);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  const std::string_view first_to_go = "1000";
  const Descriptor score("/proc/self/oom_score_adj", O_WRONLY);
  return write(score.get(), first_to_go.data(), first_to_go.size()) > 0 && drop_privileges();
}

void become(const Call& call, const Streams& streams, const Limits& limits) {
  if (!confine(limits) || chdir(call.directory.c_str()) != 0) return;
  dup2(Descriptor(call.input, O_RDONLY).get(), STDIN_FILENO);
  dup2(streams.output, STDOUT_FILENO);
  dup2(streams.drops_errors ? Descriptor("/dev/null", O_WRONLY).get() : streams.output,
       STDERR_FILENO);
  if (streams.fork_socket >= 0) dup2(streams.fork_socket, culprit_fork_socket);
  for (const std::string& variable : call.environment) {
    if (variable.find('=') == std::string::npos) {
      unsetenv(variable.c_str());
    } else {
      putenv(const_cast<char*>(variable.c_str()));
    }
  }
  execvp(call.arguments[0].c_str(), pointers_to(call.arguments).data());
}

std::vector<pid_t> processes_but(const std::set<pid_t>& spared) {
  std::vector<pid_t> processes;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    const auto process =
        static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    if (process > 1 && !spared.contains(process)) processes.push_back(process);
  }
  return processes;
}

/// The numbers of proc_pid_stat(5), by their place there. The state is its letter.
std::vector<std::int64_t> status_of(pid_t process) {
  std::array<char, 1024> text{};
  const Descriptor file(open(("/proc/" + std::to_string(process) + "/stat").c_str(), O_RDONLY));
  char* name_end =
      read(file.get(), text.data(), text.size() - 1) > 0 ? std::strrchr(text.data(), ')') : nullptr;
  if (name_end == nullptr) return {};
  std::vector<std::int64_t> fields = {0, process, 0, name_end[2]};
  for (char* next = name_end + 3; *next == ' ';) fields.push_back(std::strtoll(next, &next, 10));
  return fields;
}

}  // namespace

pid_t start_process(const Call& call, const Streams& streams, const Limits& limits) {
  const pid_t child = fork();
  if (child < 0) throw_system_error("cannot start a process");
  if (child > 0) return child;
  try {
    become(call, streams, limits);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the status says it.
  }
  _exit(not_found_status);
}

pid_t newest_process() {
  static const Descriptor load("/proc/loadavg", O_RDONLY);
  std::array<char, 128> text{};
  if (pread(load.get(), text.data(), text.size() - 1, 0) <= 0) return -1;
  return static_cast<pid_t>(std::strtol(std::strrchr(text.data(), ' '), nullptr, 10));
}

bool end_processes(const std::set<pid_t>& spared) {
  const std::vector<pid_t> processes = processes_but(spared);
  for (const pid_t process : processes) kill(process, SIGKILL);
  return !processes.empty();
}

void end_all_processes() {
  kill(-1, SIGKILL);
  while (wait(nullptr) > 0) continue;
}

std::optional<Report::End> Watch::inspect() {
  enum { state = 3, first_time = 14, last_time = 17, threads = 20, resident_pages = 24 };
  // The process that ran out leaves by itself. Only a script around it has to be ended.
  constexpr std::uint32_t ticks_to_leave = 5;
  if (progress_.fuel < 0 && ++ticks_without_fuel_ > ticks_to_leave) return Report::End::out_of_fuel;
  const std::vector<pid_t> processes = processes_but(idle_);
  if (processes.size() > limits_.processes) return Report::End::over_limit;
  std::uint64_t ticks = 0;
  std::uint64_t all_threads = 0;
  std::uint64_t pages = 0;
  bool is_awake = processes.empty();
  for (const pid_t process : processes) {
    const std::vector<std::int64_t> status = status_of(process);
    if (status.size() <= resident_pages) continue;
    is_awake |= status[state] == 'R' || status[state] == 'D';
    for (int field = first_time; field <= last_time; ++field) ticks += status[field];
    all_threads += status[threads];
    pages += status[resident_pages];
  }
  if (all_threads > limits_.threads || pages * sysconf(_SC_PAGESIZE) > limits_.memory_bytes) {
    return Report::End::over_limit;
  }
  // Whatever else goes wrong, a tenth of the time counts.
  asleep_ += is_awake ? 1 : tick_milliseconds;
  computing_ = std::max<std::uint32_t>(computing_, ticks * 1000 / sysconf(_SC_CLK_TCK));
  if (milliseconds() > allowed_) return Report::End::out_of_time;
  return std::nullopt;
}

std::optional<Report::End> Watch::wait_for(int descriptor) {
  for (;;) {
    std::array<pollfd, 2> watched = {{{descriptor, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}}};
    poll(watched.data(), watched.size(), tick_milliseconds);
    if (watched[1].revents != 0) _exit(EXIT_SUCCESS);
    if (watched[0].revents != 0) return std::nullopt;
    if (const std::optional<Report::End> end = inspect()) return end;
  }
}

}  // namespace culprit::sandbox
