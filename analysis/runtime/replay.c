#include "analysis/runtime/replay.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/runtime/events.h"

uint64_t watched_tag;
uint64_t watched_firings;
/* Where the probe returns to in the user's code. */
CULPRIT_EXPORT uint64_t __culprit_caller;

static uint64_t stop_firing = UINT64_MAX;

CULPRIT_EXPORT __attribute__((noinline)) void __culprit_stop(void) { __asm__ volatile(""); }

static const void* binary_at(uint64_t address) {
  struct dl_find_object binary;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives addresses as numbers.
  return _dl_find_object((void*)address, &binary) == 0 ? binary.dlfo_map_start : NULL;
}

void replay_count_firing(void) {
  if (watched_firings++ != stop_firing) return;
  struct CulpritFrameRecord frames[8];
  const void* runtime = binary_at((uintptr_t)&watched_tag);
  const unsigned count = capture_stack(frames, 8);
  for (unsigned i = 0; i < count && __culprit_caller == 0; ++i) {
    if (binary_at(frames[i].address) != runtime) __culprit_caller = frames[i].address;
  }
  __culprit_stop();
}

static int create_beside_log(const char* folder, const char* ending) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%d.%s", folder, (int)getpid(), ending);
  return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
}

/* Leaves the input unread. Of a pipe it copies what is there once the writer has finished. */
static void copy_input(int copy) {
  enum { patience_ms = 200 };
  struct stat input;
  if (fstat(STDIN_FILENO, &input) != 0) return;
  if (S_ISREG(input.st_mode)) {
    off_t offset = lseek(STDIN_FILENO, 0, SEEK_CUR);
    sendfile(copy, STDIN_FILENO, &offset, input.st_size);
    return;
  }
  int ends[2];
  if (!S_ISFIFO(input.st_mode) || pipe(ends) != 0) return;
  poll(&(struct pollfd){.fd = STDIN_FILENO}, 1, patience_ms);
  const ssize_t size = tee(STDIN_FILENO, ends[1], INT_MAX, SPLICE_F_NONBLOCK);
  if (size > 0) splice(ends[0], NULL, copy, NULL, size, 0);
  close(ends[0]);
  close(ends[1]);
}

__attribute__((constructor)) static void start_replay(void) {
  const char* watch = getenv("CULPRIT_WATCH");
  const char* stop = getenv("CULPRIT_STOP");
  const char* folder = getenv("CULPRIT_TRACES");
  if (watch == NULL) return;
  watched_tag = strtoull(watch, NULL, 10);
  if (stop != NULL) stop_firing = strtoull(stop, NULL, 10);
  if (folder == NULL) return;
  const int environment = create_beside_log(folder, "environment");
  for (char** variable = environ; *variable != NULL; ++variable)
    dprintf(environment, "%s%c", *variable, 0);
  close(environment);
  char path[PATH_MAX];
  const int program = create_beside_log(folder, "program");
  if (realpath("/proc/self/exe", path) != NULL) dprintf(program, "%s", path);
  close(program);
  const int input = create_beside_log(folder, "input");
  copy_input(input);
  close(input);
}
