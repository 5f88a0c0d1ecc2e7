/* Keeps a test program warm: it stops at main, or just before a test, and forks for each run. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analysis/runtime/trial/trial.h"

typedef int Main(int, char**, char**);

static pid_t server;
static uint32_t fork_at;
static Main* own_main;

__attribute__((constructor)) static void read_request(void) {
  const char* boundary = getenv("CULPRIT_FORK_AT");
  if (boundary == NULL) return;
  fork_at = strtoul(boundary, NULL, 10);
  server = getpid();
  unsetenv("CULPRIT_FORK_AT");
  fcntl(culprit_fork_socket, F_SETFD, FD_CLOEXEC);
}

static void serve(void) {
  fflush(NULL);
  for (int status = 0;;) {
    char request = 0;
    if (write(culprit_fork_socket, &status, sizeof status) != sizeof status ||
        read(culprit_fork_socket, &request, 1) != 1) {
      _exit(EXIT_SUCCESS);
    }
    const pid_t child = fork();
    if (child == 0) return;
    if (child < 0) _exit(EXIT_FAILURE);
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  }
}

bool fork_if_asked(uint32_t boundary) {
  if (server == 0 || boundary != fork_at || getpid() != server) return false;
  const int saved_errno = errno;
  static char folder[PATH_MAX];
  if (getcwd(folder, sizeof folder) == NULL) _exit(EXIT_FAILURE);
  serve();
  server = 0;
  close(culprit_fork_socket);
  // The folder may have been mounted afresh since.
  if (chdir(boundary == 0 ? trial->call : folder) != 0) _exit(EXIT_FAILURE);
  take_orders();
  errno = saved_errno;
  return true;
}

static int call_main(int count, char** arguments, char** environment) {
  if (!fork_if_asked(0)) return own_main(count, arguments, environment);
  static char call[culprit_most_call_bytes];
  static char* words[culprit_most_call_words + 1];
  const uint32_t size = trial->call_size;
  memcpy(call, trial->call, size);
  count = 0;
  for (char* word = call; word < call + size; word += strlen(word) + 1) words[count++] = word;
  const int input = open(words[1], O_RDONLY);
  dup2(input, STDIN_FILENO);
  close(input);
  return own_main(count - 2, words + 2, environ);
}

/* Standing in front of the C library's own start-up is the one way to give main new arguments. */
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
CULPRIT_EXPORT int __libc_start_main(Main* main, int count, char** arguments, void* init,
                                     void* fini, void* loader_fini, void* stack_end) {
  typedef int Start(Main*, int, char**, void*, void*, void*, void*);
  Start* start = (Start*)dlsym(RTLD_NEXT, "__libc_start_main");
  own_main = main;
  return start(call_main, count, arguments, init, fini, loader_fini, stack_end);
}
