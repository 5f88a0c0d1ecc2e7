// Runs one program, and sees to it that nothing it starts outlives Culprit.
//
// Process groups are not enough: ninja and daemons make their own, and a Culprit that is killed
// signals nobody. As a subreaper, this process inherits every orphan below it.
#define _GNU_SOURCE
#include "analysis/runner/supervisor.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t program;
static bool program_ended;
static struct SupervisorReport report;

static pid_t reap(int options) {
  int status = 0;
  const pid_t child = waitpid(-1, &status, options | __WALL);
  if (child == program && !program_ended) {
    program_ended = true;
    report.wait_status = status;
  }
  return child;
}

static bool children_remain(void) {
  pid_t child;
  while ((child = reap(WNOHANG)) > 0) continue;
  return child == 0;
}

static pid_t parent_of(pid_t process) {
  char text[256];
  snprintf(text, sizeof text, "/proc/%d/stat", process);
  const int file = open(text, O_RDONLY);
  if (file < 0) return 0;
  const ssize_t size = read(file, text, sizeof text - 1);
  close(file);
  if (size <= 0) return 0;
  text[size] = '\0';
  const char* name_end = strrchr(text, ')');  // "PID (NAME) STATE PARENT ..."
  return name_end == NULL ? 0 : (pid_t)strtol(name_end + strlen(") S"), NULL, 10);
}

// A child's id cannot be reused before it is reaped, so this never hits a stranger.
static int kill_children(void) {
  DIR* processes = opendir("/proc");
  if (processes == NULL) return 0;
  int killed = 0;
  for (const struct dirent* entry; (entry = readdir(processes)) != NULL;) {
    const pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
    if (process <= 0 || parent_of(process) != getpid()) continue;
    if (getpgid(process) == process) kill(-process, SIGKILL);
    killed += kill(process, SIGKILL) == 0;
  }
  closedir(processes);
  return killed;
}

static void end_descendants(void) {
  while (children_remain() && kill_children() > 0) reap(0);
}

static void set_limits(bool foreground, rlim_t stack_bytes) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < stack_bytes) {
    limit.rlim_cur = stack_bytes < limit.rlim_max ? stack_bytes : limit.rlim_max;
    setrlimit(RLIMIT_STACK, &limit);
  }
  if (!foreground && getrlimit(RLIMIT_CORE, &limit) == 0) {
    limit.rlim_cur = 0;
    setrlimit(RLIMIT_CORE, &limit);
  }
}

// NOLINTBEGIN(bugprone-unsafe-functions): vfork is the quick way to start, and shares errno.
static void start(char** arguments, bool foreground) {
  sigset_t none;
  sigemptyset(&none);
  static volatile int start_error;
  const pid_t child = vfork();
  if (child == 0) {
    if (!foreground) setpgid(0, 0);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execvp(arguments[0], arguments);
    start_error = errno;
    _exit(127);
  }
  program = child;
  program_ended = child < 0;
  report.start_error = child < 0 ? errno : start_error;
}
// NOLINTEND(bugprone-unsafe-functions)

// Returns false if told to stop first.
static bool wait_for_program(int signals) {
  struct pollfd watched[] = {{supervisor_socket, POLLIN, 0}, {signals, POLLIN, 0}};
  while (!program_ended) {
    if (poll(watched, 2, -1) < 0) continue;
    if (watched[0].revents != 0) return false;
    struct signalfd_siginfo received;
    if (read(signals, &received, sizeof received) > 0) children_remain();
  }
  return true;
}

int main(int count, char** arguments) {
  if (count < 4) return 2;
  const bool foreground = strchr(arguments[1], 'f') != NULL;
  const bool keep = strchr(arguments[1], 'k') != NULL;

  sigset_t signals;
  sigfillset(&signals);
  sigprocmask(SIG_SETMASK, &signals, NULL);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  fcntl(supervisor_socket, F_SETFD, FD_CLOEXEC);
  set_limits(foreground, strtoull(arguments[2], NULL, 10));

  start(arguments + 3, foreground);
  if (foreground) setpgid(0, 0);  // Out of reach of a SIGKILL for Culprit's group.
  for (int stream = 0; stream < supervisor_socket; ++stream) close(stream);

  const bool ended = wait_for_program(signalfd(-1, &signals, 0));
  if (!ended || !keep) end_descendants();
  send(supervisor_socket, &report, sizeof report, MSG_NOSIGNAL);
  if (ended && keep) {
    char byte;
    while (read(supervisor_socket, &byte, 1) > 0) continue;
    end_descendants();
  }
  return 0;
}
