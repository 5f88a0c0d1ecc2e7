// Runs programs one at a time, and sees to it that nothing they start outlives them or Culprit.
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
static void start(const struct SupervisorRequest* request, const int* streams, char** strings) {
  sigset_t none;
  sigemptyset(&none);
  static volatile int start_error;
  start_error = 0;
  environ = strings + 1 + request->argument_count + 1;
  const pid_t child = vfork();
  if (child == 0) {
    if (!request->foreground) setpgid(0, 0);
    for (int stream = 0; stream < supervisor_streams; ++stream) dup2(streams[stream], stream);
    set_limits(request->foreground, request->stack_bytes);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execvp(strings[1], strings + 1);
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

static bool receive_request(struct SupervisorRequest* request, int* streams) {
  enum { stream_bytes = supervisor_streams * sizeof *streams };
  _Alignas(struct cmsghdr) char control[CMSG_SPACE(stream_bytes)];
  struct msghdr message = {.msg_iov = &(struct iovec){request, sizeof *request},
                           .msg_iovlen = 1,
                           .msg_control = control,
                           .msg_controllen = sizeof control};
  if (recvmsg(supervisor_socket, &message, MSG_WAITALL | MSG_CMSG_CLOEXEC) != sizeof *request ||
      message.msg_controllen != sizeof control) {
    return false;
  }
  memcpy(streams, CMSG_DATA((struct cmsghdr*)control), stream_bytes);
  return true;
}

// The folder, the arguments, a null, the environment and a null, in one block with their text.
static char** receive_strings(const struct SupervisorRequest* request) {
  const size_t count = 1 + request->argument_count + 1 + request->variable_count + 1;
  char** strings = (char**)calloc(1, (count * sizeof *strings) + request->string_bytes);
  if (strings == NULL) return NULL;
  char* text = (char*)(strings + count);
  if (recv(supervisor_socket, text, request->string_bytes, MSG_WAITALL) !=
      (ssize_t)request->string_bytes) {
    free((void*)strings);
    return NULL;
  }
  for (size_t i = 0; i + 1 < count; ++i) {
    if (i == 1 + request->argument_count) continue;
    strings[i] = text;
    text += strlen(text) + 1;
  }
  return strings;
}

// Returns false if there will be no other command.
static bool serve(int signals) {
  struct SupervisorRequest request;
  int streams[supervisor_streams];
  char** strings = receive_request(&request, streams) ? receive_strings(&request) : NULL;
  if (strings == NULL) return false;
  report = (struct SupervisorReport){.folder_error = chdir(strings[0]) == 0 ? 0 : errno};
  if (report.folder_error == 0) start(&request, streams, strings);
  free((void*)strings);
  if (request.foreground) setpgid(0, 0);  // Out of reach of a SIGKILL for Culprit's group.
  for (int stream = 0; stream < supervisor_streams; ++stream) close(streams[stream]);

  const bool ended = report.folder_error != 0 || wait_for_program(signals);
  if (!ended || !request.keep_survivors) end_descendants();
  send(supervisor_socket, &report, sizeof report, MSG_NOSIGNAL);
  return ended;
}

int main(void) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, NULL);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  fcntl(supervisor_socket, F_SETFD, FD_CLOEXEC);
  const int signals = signalfd(-1, &all, SFD_CLOEXEC);
  while (serve(signals)) continue;
  end_descendants();
  return 0;
}
