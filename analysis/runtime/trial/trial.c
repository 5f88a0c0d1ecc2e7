#include "analysis/runtime/trial/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analysis/runtime/harness.h"
#include "analysis/runtime/marks.h"
#include "analysis/runtime/trial/switches.h"

static struct CulpritTrial unwatched;
struct CulpritTrial* trial = &unwatched;
/* A copy, since a changed program may write anywhere. */
static struct CulpritOrders orders;
static bool has_harness;

CULPRIT_EXPORT unsigned short __culprit_variants[culprit_most_slots];

void starve(void) {
  if (trial != &unwatched) _exit(EXIT_FAILURE);
  abort();
}

void take_orders(void) {
  orders = trial->orders;
  for (uint32_t slot = 1; slot < orders.census_slots; ++slot) __culprit_variants[slot] = 1;
  for (unsigned i = 0; i < culprit_most_choices && orders.choices[i].slot != 0; ++i) {
    __culprit_variants[orders.choices[i].slot] = orders.choices[i].variant;
  }
  __culprit_checks_run[orders.watched_line % culprit_check_lines] = 0;
}

static bool is_chosen(unsigned slot) {
  for (unsigned i = 0; i < culprit_most_choices; ++i) {
    if (orders.choices[i].slot == slot) return true;
  }
  return false;
}

CULPRIT_EXPORT int __culprit_is_due(unsigned slot) {
  if (orders.census_slots != 0) {
    ++trial->census[slot];
    if (!is_chosen(slot)) return false;
  }
  if (orders.first_execution == 0) return true;
  const uint32_t execution = ++trial->progress.executions;
  return execution >= orders.first_execution && execution <= orders.last_execution;
}

__attribute__((destructor)) static void note_watched_line(void) {
  if (__culprit_checks_run[orders.watched_line % culprit_check_lines]) {
    trial->progress.watched_line_ran = true;
  }
}

static void stop(void) {
  trial->progress.stopped = true;
  _exit(EXIT_SUCCESS);
}

static void pass_boundary(void) {
  const uint32_t boundary = ++trial->progress.boundaries;
  const uint32_t assertions = trial->progress.assertions;
  if (fork_if_asked(boundary)) {
    trial->progress.boundaries = boundary;
    trial->progress.assertions = assertions;
  }
  if (boundary == orders.stop_at) stop();
}

CULPRIT_EXPORT void __culprit_asserting(void) {
  if (has_harness || !orders.counts_assertions) return;
  ++trial->progress.assertions;
  pass_boundary();
}

CULPRIT_EXPORT void __culprit_mark(unsigned kind, const char* name, const char* file, long number,
                                   const char* text) {
  static uint64_t test;
  static bool has_listener;
  static bool has_failed;
  (void)file;
  note_watched_line();
  has_harness |= kind <= culprit_mark_framework;
  has_listener |= kind == culprit_mark_framework;
  if (kind == culprit_mark_left_out && has_failed && orders.stops_after_failure) stop();
  has_failed |= kind == culprit_mark_failure && test != 0;
  if (kind == culprit_mark_left_out) test = 0;
  if (kind == culprit_mark_test_begin) test = culprit_text_key(name);
  if (kind == culprit_mark_test_begin || kind == culprit_mark_check ||
      kind == culprit_mark_assertion) {
    pass_boundary();
  }
  if (kind > culprit_mark_doubt) return;

  const uint32_t index = __atomic_fetch_add(&trial->progress.event_count, 1, __ATOMIC_RELAXED);
  if (index < culprit_most_trial_events) {
    trial->events[index] = (struct CulpritTrialEvent){.test = test,
                                                      .text = text ? culprit_text_key(text) : 0,
                                                      .fuel = trial->progress.fuel,
                                                      .kind = kind,
                                                      .number = number,
                                                      .boundaries = trial->progress.boundaries,
                                                      .has_listener = has_listener};
  }
  // Without a listener, a failure may be counted after the test function has returned.
  if (kind != culprit_mark_test_end || !has_listener) return;
  test = 0;
  pass_boundary();
}

__attribute__((constructor(101))) static void join_trial(void) {
  const int saved_errno = errno;
  const char* path = getenv("CULPRIT_TRIAL");
  const int file = path != NULL ? open(path, O_RDWR | O_CLOEXEC) : -1;
  void* mapped = mmap(NULL, sizeof *trial, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (mapped != MAP_FAILED) {
    close(file);
    trial = mapped;
  } else {
    unwatched.progress.fuel = INT64_MAX;
  }
  take_orders();
  errno = saved_errno;
}
