/* Turns what listeners report, and what the plugin guessed about other harnesses, into marks. */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>

#include "analysis/runtime/harness.h"
#include "analysis/runtime/log.h"
#include "analysis/runtime/marks.h"
#include "analysis/runtime/plan.h"

/* A mark starts the counts afresh, so a loop must not be able to make them without end. */
enum { most_failures = 3, most_checks = 5000, most_checks_of_a_line = 100 };

static bool has_listener;
static unsigned failures_marked;

CULPRIT_EXPORT int __culprit_adopt(const void* instance) {
  static const void* adopted[16];
  for (size_t i = 0; i < sizeof adopted / sizeof *adopted && adopted[i] != instance; ++i) {
    if (adopted[i] != NULL) continue;
    adopted[i] = instance;
    has_listener = true;
    __culprit_mark(culprit_mark_framework, NULL, NULL, 0, NULL);
    return true;
  }
  return false;
}

static bool wants(const char* name, bool can_spare) {
  if (plan_wants(name, can_spare)) return true;
  __culprit_mark(culprit_mark_left_out, name, NULL, 0, NULL);
  return false;
}

CULPRIT_EXPORT int __culprit_wants(const char* name) {
  if (!wants(name, true)) return false;
  if (plan_board() != NULL) __atomic_fetch_add(&plan_board()->planned, 1, __ATOMIC_RELAXED);
  return true;
}

CULPRIT_EXPORT void __culprit_begin(const char* name, const char* file, long line,
                                    const char* selector) {
  failures_marked = 0;
  plan_note_case(name);
  __culprit_mark(culprit_mark_test_begin, name, file, line, selector);
}

CULPRIT_EXPORT void __culprit_fail(const char* file, long line, const char* message) {
  if (__atomic_fetch_add(&failures_marked, 1, __ATOMIC_RELAXED) >= most_failures) return;
  __culprit_mark(culprit_mark_failure, NULL, file, line, message);
}

CULPRIT_EXPORT void __culprit_end(enum CulpritOutcome outcome) {
  failures_marked = 0;
  plan_note_case_end();
  __culprit_mark(culprit_mark_test_end, NULL, NULL, outcome, NULL);
}

CULPRIT_EXPORT void __culprit_suite_begin(const char* name) {
  __culprit_mark(culprit_mark_suite_begin, name, NULL, 0, NULL);
}

CULPRIT_EXPORT void __culprit_suite_end(void) {
  __culprit_mark(culprit_mark_suite_end, NULL, NULL, 0, NULL);
}

CULPRIT_EXPORT void __culprit_advance(void) {
  /* A quick loop writes less and less often, since all threads share the board. */
  static _Thread_local uint32_t turns;
  static _Thread_local uint32_t step;
  struct CulpritBoard* board = plan_board();
  if (board == NULL) return;
  if (step != board->steps) turns = 0;
  step = board->steps;
  ++turns;
  if (turns < 4096 || turns % 256 == 0) __atomic_fetch_add(&board->advances, 1, __ATOMIC_RELAXED);
}

CULPRIT_EXPORT uint8_t __culprit_checks_run[culprit_check_lines];

/* Harnesses without a listener. */

CULPRIT_EXPORT const char* __culprit_site_file;
CULPRIT_EXPORT uint32_t __culprit_site_line;

/* The test function that was entered last. One that longjmp or an exception left is still here. */
static struct {
  const struct CulpritRoutine* routine;
  void* const* frame;
  const void* return_address;
  pthread_t thread;
} running;
static bool has_test_functions;
static unsigned events_marked[culprit_mark_process];

/* How often each test function has run. Shared, since some harnesses fork for each test. */
enum { run_slots = 1 << 16 };
static struct Runs {
  const struct CulpritRoutine* routine;
  unsigned count;
}* runs;

__attribute__((constructor)) static void map_runs(void) {
#ifdef CULPRIT_TRIAL
  const int sharing = MAP_PRIVATE; /* Each experiment is a fork, and must count from the start. */
#else
  const int sharing = MAP_SHARED;
#endif
  void* memory = mmap(NULL, run_slots * sizeof *runs, PROT_READ | PROT_WRITE,
                      sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory != MAP_FAILED) runs = memory;
}

static unsigned count_run(const struct CulpritRoutine* routine) {
  const size_t home = (uintptr_t)routine / sizeof *routine;
  for (size_t step = 0; runs != NULL && step < run_slots; ++step) {
    struct Runs* slot = &runs[(home + step) % run_slots];
    if (slot->routine == NULL) slot->routine = routine;
    if (slot->routine == routine) return ++slot->count;
  }
  return 1;
}

static uint32_t resolve(const struct CulpritRoutine* routine) {
  const bool is_test = plan_has(culprit_plan_test)
                           ? plan_matches(culprit_plan_test, routine->name)
                           : (routine->flags & culprit_routine_likely_test) != 0;
  if (plan_matches(culprit_plan_failure, routine->name)) return culprit_routine_failure;
  return is_test && plan_board()->by_function ? culprit_routine_test : 0;
}

/* Stacks grow down, so a test that is still running has its frame above its callees', intact. */
static bool is_within_test(void* const* frame) {
  if (running.routine == NULL) return false;
  if (!pthread_equal(running.thread, pthread_self())) return true;
  return frame < running.frame && *running.frame == running.return_address;
}

static bool begin_test(const struct CulpritRoutine* routine, void* const* frame) {
  char name[1024];
  const unsigned run = count_run(routine);
  snprintf(name, sizeof name, run > 1 ? "%s #%u" : "%s", routine->name, run);
  has_test_functions = true;
  running.routine = NULL;
  for (unsigned kind = 0; kind < culprit_mark_process; ++kind) events_marked[kind] = 0;
  const bool can_spare = (routine->flags & culprit_routine_has_result) == 0;
  if (run > 1 && plan_matches(culprit_plan_exclude, routine->name)) {
    __culprit_mark(culprit_mark_left_out, name, NULL, 0, NULL);
    return false;
  }
  if (!wants(name, can_spare)) return false;
  running.routine = routine;
  running.frame = frame;
  running.return_address = *frame;
  running.thread = pthread_self();
  __culprit_site_file = routine->file;
  __culprit_site_line = routine->line;
  __culprit_begin(name, routine->file, routine->line, NULL);
  return true;
}

CULPRIT_EXPORT int __culprit_enter(struct CulpritRoutine* routine, void* const* frame) {
  if (has_listener || plan_board() == NULL) return false;
  uint32_t flags = __atomic_load_n(&routine->flags, __ATOMIC_RELAXED);
  if ((flags & culprit_routine_resolved) == 0) {
    flags |= culprit_routine_resolved | resolve(routine);
    __atomic_store_n(&routine->flags, flags, __ATOMIC_RELAXED);
  }
  if ((flags & culprit_routine_failure) != 0) __culprit_event(culprit_mark_failure, true, NULL);
  if ((flags & culprit_routine_test) == 0 || is_within_test(frame)) return false;
  const int saved_errno = errno;
  const bool runs_now = begin_test(routine, frame);
  errno = saved_errno;
  return !runs_now;
}

CULPRIT_EXPORT void __culprit_leave(const struct CulpritRoutine* routine, void* const* frame,
                                    int result_is_nonzero) {
  if (routine != running.routine || frame != running.frame) return;
  running.routine = NULL;
  __culprit_end(result_is_nonzero ? culprit_outcome_returned_other : culprit_outcome_returned_zero);
}

static bool check_is_worth_a_mark(void) {
  static unsigned total;
  static uint8_t by_line[1 << 14];
  if (has_test_functions || !plan_board()->by_check) return false;
  uint8_t* count =
      &by_line[((uintptr_t)__culprit_site_file + __culprit_site_line) % sizeof by_line];
  const bool failed = events_marked[culprit_mark_failure] + events_marked[culprit_mark_doubt] > 0;
  if (*count >= most_checks_of_a_line * (failed ? 2 : 1) ||
      total >= most_checks * (failed ? 2 : 1)) {
    return false;
  }
  ++*count;
  ++total;
  events_marked[culprit_mark_failure] = events_marked[culprit_mark_doubt] = 0;
  return true;
}

CULPRIT_EXPORT void __culprit_event(unsigned kind, int happened, const char* label) {
  if (!happened || has_listener || plan_board() == NULL) return;
  if (kind == culprit_mark_check || kind == culprit_mark_assertion) {
    if (!check_is_worth_a_mark()) return;
  } else {
    if (events_marked[kind] > 0) return;
    events_marked[kind] = 1;
  }
  __culprit_mark(kind, label, __culprit_site_file, __culprit_site_line, NULL);
}
