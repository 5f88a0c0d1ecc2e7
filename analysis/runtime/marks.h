/* How test frameworks and harnesses divide a process's log.

   A process logs to a new file in the folder $CULPRIT_TRACES, and nowhere if that is unset. */
#ifndef CULPRIT_RUNTIME_MARKS_H
#define CULPRIT_RUNTIME_MARKS_H

#ifdef __cplusplus
extern "C" {
#endif

enum CulpritMark {
  /* Also forgets who wrote memory, so that a trace does not depend on earlier tests. */
  culprit_mark_test_begin = 1,
  culprit_mark_test_end,
  culprit_mark_failure
};

/* Ends the current segment and starts another. Strings may be null, and are cut at 16 KiB. */
void __culprit_mark(unsigned kind, const char* name, const char* file, long number,
                    const char* text);

#ifdef __cplusplus
}
#endif

#endif
