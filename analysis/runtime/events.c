#include "analysis/runtime/events.h"

#include <ctype.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <unwind.h>

#include "analysis/runtime/table.h"

enum { most_frames = 24, signal_stack_size = 64 << 10 };

struct Walk {
  struct CulpritFrameRecord* frames;
  unsigned count;
  unsigned most;
};

static _Unwind_Reason_Code add_frame(struct _Unwind_Context* context, void* argument) {
  struct Walk* walk = argument;
  walk->frames[walk->count++] =
      (struct CulpritFrameRecord){_Unwind_GetIP(context), _Unwind_GetRegionStart(context)};
  return walk->count < walk->most ? _URC_NO_REASON : _URC_END_OF_STACK;
}

unsigned capture_stack(struct CulpritFrameRecord* frames, unsigned most) {
  struct Walk walk = {frames, 0, most};
  _Unwind_Backtrace(add_frame, &walk);
  return walk.count;
}

static void log_event(enum CulpritEvent kind, const struct CulpritFrameRecord* frames,
                      unsigned count) {
  struct CulpritEventRecord* record = log_reserve(sizeof *record + (count * sizeof *frames));
  if (record == NULL) return;
  record->record.number = kind;
  record->last = *thread_table->last;
  if (count > 0) memcpy(record + 1, frames, count * sizeof *frames);
  log_commit(&record->record, culprit_record_event);
}

static struct CulpritFrameRecord thrown[most_frames];
static unsigned thrown_count;

/* The plugin calls this before each throw. */
CULPRIT_EXPORT void __culprit_throwing(void) { thrown_count = capture_stack(thrown, most_frames); }

void log_last_throw(void) {
  if (thrown_count > 0) log_event(culprit_event_throw, thrown, thrown_count);
  thrown_count = 0;
}

void forget_last_throw(void) { thrown_count = 0; }

static void log_crash(void) {
  struct CulpritFrameRecord frames[most_frames];
  log_last_throw();
  log_event(culprit_event_crash, frames, capture_stack(frames, most_frames));
}

static void on_fatal_signal(int number) {
  signal(number, SIG_DFL);
  log_crash();
  raise(number);
}

__attribute__((weak)) void __sanitizer_set_death_callback(void (*callback)(void));  // NOLINT

/* Whoever has a handler of their own, or installs one later, keeps it. */
static void watch_for_crashes(void) {
  if (__sanitizer_set_death_callback != NULL) {
    __sanitizer_set_death_callback(log_crash);
    return;
  }
  static char signal_stack[signal_stack_size];
  sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
  const struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = SA_ONSTACK};
  const int fatal[] = {SIGSEGV, SIGABRT, SIGFPE, SIGBUS, SIGILL};
  for (size_t i = 0; i < sizeof fatal / sizeof *fatal; ++i) {
    struct sigaction before;
    sigaction(fatal[i], &action, &before);
    if (before.sa_handler != SIG_DFL) sigaction(fatal[i], &before, NULL);
  }
}

static const char* expected;
static size_t expected_size;
static size_t flushed;  /* How much had left the buffer when that was last looked up. */
static size_t compared; /* How much of the buffer is known to be right. */

static void watch_output(const char* path) {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  expected_size = lseek(file, 0, SEEK_END);
  void* text = mmap(NULL, expected_size, PROT_READ, MAP_PRIVATE, file, 0);
  if (text != MAP_FAILED) expected = text;
  close(file);
}

static bool buffer_is_right(const char* buffer, size_t size) {
  if (size < compared) compared = 0;
  while (compared < size && flushed + compared < expected_size &&
         buffer[compared] == expected[flushed + compared]) {
    ++compared;
  }
  return compared == size;
}

void check_output(void) {
  if (expected == NULL) return;
  const char* buffer = stdout->_IO_write_base;
  const size_t size = stdout->_IO_write_ptr - buffer;
  if (buffer_is_right(buffer, size)) return;
  struct stat output;
  const bool is_file = fstat(STDOUT_FILENO, &output) == 0 && S_ISREG(output.st_mode);
  flushed = is_file ? output.st_size : 0;
  compared = 0;
  if (is_file && buffer_is_right(buffer, size)) return;
  /* The runner may forgive a difference in white space. */
  const size_t at = flushed + compared;
  const bool is_space = isspace((unsigned char)buffer[compared]) &&
                        (at >= expected_size || isspace((unsigned char)expected[at]));
  if (is_file && !is_space) log_event(culprit_event_failure, NULL, 0);
  expected = NULL;
}

__attribute__((constructor)) static void start_watching(void) {
  if (getenv("CULPRIT_TRACES") == NULL) return;
  watch_for_crashes();
  const char* expected_path = getenv("CULPRIT_EXPECTED");
  if (expected_path != NULL) watch_output(expected_path);
}
