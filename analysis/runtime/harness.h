/* What the plugin calls in test code. The marks are for harnesses without a listener. */
#ifndef CULPRIT_RUNTIME_HARNESS_H
#define CULPRIT_RUNTIME_HARNESS_H

#include <stdint.h>

enum CulpritRoutineFlags {
  culprit_routine_likely_test = 1,
  /* Its caller would take the result of leaving it out for a verdict. */
  culprit_routine_has_result = 2,
  /* The runtime's own. */
  culprit_routine_resolved = 4,
  culprit_routine_test = 8,
  culprit_routine_failure = 16
};

/* One for each function of the harness. */
struct CulpritRoutine {
  const char* name;
  const char* file;
  uint32_t line;
  uint32_t flags;
};

enum { culprit_check_lines = 4096 };

#ifndef __cplusplus

/* By line, modulo their number: whether test code has made a decision there. Experiments use it to
   tell a check that passes from one that no longer runs. */
extern uint8_t __culprit_checks_run[culprit_check_lines];

/* The line of a test that made the latest call. */
extern const char* __culprit_site_file;
extern uint32_t __culprit_site_line;

/* A test's own loop has counted one further, so the test is slow and not stuck. */
void __culprit_advance(void);

/* The one call that is in product code: at the start of an assertion that test scripts use. */
void __culprit_asserting(void);

/* `frame` is where the function keeps its return address. If the result is true, it returns at
   once. */
int __culprit_enter(struct CulpritRoutine* routine, void* const* frame);
void __culprit_leave(const struct CulpritRoutine* routine, void* const* frame,
                     int result_is_nonzero);
/* Makes a mark of a failure, doubt, skip, check or assertion, if it happened. */
void __culprit_event(unsigned kind, int happened, const char* label);

#endif

#endif
