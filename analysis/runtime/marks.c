#include "analysis/runtime/marks.h"

#include <errno.h>
#include <unistd.h>

#include "analysis/runtime/automaton.h"
#include "analysis/runtime/events.h"
#include "analysis/runtime/shadow.h"
#include "analysis/runtime/table.h"
#include "analysis/runtime/visit.h"

CULPRIT_EXPORT void __culprit_mark(unsigned kind, const char* name, const char* file, long number,
                                   const char* text) {
  const int saved_errno = errno;
  /* A harness may have jumped out of a signal handler that interrupted a probe. */
  if (kind == culprit_mark_test_begin) visiting = false;
  if (kind == culprit_mark_test_begin) forget_last_throw();
  if (kind == culprit_mark_failure) log_last_throw();
  if (kind == culprit_mark_static_begin) ++static_depth;
  if (kind == culprit_mark_static_end && static_depth > 0) --static_depth;
  const struct CulpritMoment moment =
      kind < culprit_mark_static_begin ? log_moment() : (struct CulpritMoment){0, 0};
  const char* const strings[] = {name, file, text};
  struct CulpritMarkRecord* record = log_reserve_with_strings(sizeof *record, strings, 3);
  if (record != NULL) {
    record->kind = kind;
    record->pid = getpid();
    record->number = number;
    record->last = *thread_table->last;
    record->moment = moment;
    log_commit(&record->record, culprit_record_mark);
    __atomic_fetch_max(&log_header()->segment_start, (uintptr_t)record, __ATOMIC_RELAXED);
    automaton_start_segment();
  }
  if (kind == culprit_mark_test_begin) shadow_clear_all();
  errno = saved_errno;
}

/* A trace counts the calls of every function anyway. */
CULPRIT_EXPORT void __culprit_asserting(void) {}
