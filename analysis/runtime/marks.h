/* How test frameworks and harnesses divide a process's log.

   A process logs to a new file in the folder $CULPRIT_TRACES, and nowhere if that is unset. */
#ifndef CULPRIT_RUNTIME_MARKS_H
#define CULPRIT_RUNTIME_MARKS_H

#ifdef __cplusplus
extern "C" {
#endif

/* Unless said otherwise, a mark's file and number are a place in the source. */
enum CulpritMark {
  /* Also forgets who wrote memory, so that a trace does not depend on earlier tests. The text is
     the argument that selects the test. */
  culprit_mark_test_begin = 1,
  /* The number is a CulpritOutcome. */
  culprit_mark_test_end,
  culprit_mark_failure,
  /* A harness did something that may mean a failure. */
  culprit_mark_doubt,
  /* A harness counted the test as skipped. */
  culprit_mark_skip,
  /* The runner did not want the test. */
  culprit_mark_left_out,
  /* What runs from here to the first test is set-up for all the tests up to the suite's end. */
  culprit_mark_suite_begin,
  culprit_mark_suite_end,
  /* A check outside any test has ended. An assertion is one that stops the program if it fails. */
  culprit_mark_check,
  culprit_mark_assertion,
  /* A listener is at work in this process. */
  culprit_mark_framework,
  /* The number is the nearest instrumented ancestor, the file its standard input, and the text its
     parent's arguments, one a line. */
  culprit_mark_process
};

enum CulpritOutcome {
  culprit_outcome_passed,
  culprit_outcome_failed,
  culprit_outcome_crashed,
  culprit_outcome_skipped,
  /* A test function returned: nothing or zero, or something else. */
  culprit_outcome_returned_zero,
  culprit_outcome_returned_other
};

/* Ends the current segment and starts another. Strings may be null, and are cut at 16 KiB. */
void __culprit_mark(unsigned kind, const char* name, const char* file, long number,
                    const char* text);

/* What listeners call. */

/* Returns true the first time for each instance of a framework, which then needs a listener. */
int __culprit_adopt(const void* instance);
/* Ask about each test that would run, in that order, before any does. */
int __culprit_wants(const char* name);
void __culprit_begin(const char* name, const char* file, long line, const char* selector);
void __culprit_fail(const char* file, long line, const char* message);
void __culprit_end(enum CulpritOutcome outcome);
void __culprit_suite_begin(const char* name);
void __culprit_suite_end(void);

#ifdef __cplusplus
}
#endif

#endif
