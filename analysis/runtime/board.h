/* The file $CULPRIT_BOARD, which the runner and the processes of one test command all map. */
#ifndef CULPRIT_RUNTIME_BOARD_H
#define CULPRIT_RUNTIME_BOARD_H

#include <stdint.h>

/* Each instrumented process overwrites $CULPRIT_ANCESTOR in place, for its descendants: a letter
   that says whether a test case is running, and its pid. */
#define CULPRIT_NO_ANCESTOR "-0000000000"

/* The plan follows the board: lines that start with one of these, a line feed before and after
   each, and a null at the end. They are sorted, since a suite may have very many names. */
enum CulpritPlanLine {
  culprit_plan_never = '-',   /* The name of a test that must not run. */
  culprit_plan_spare = '~',   /* The name of a test that need not run. */
  culprit_plan_only = '+',    /* The name of a test to run. If there are any, others need not. */
  culprit_plan_last = '$',    /* The name of a test. Those after all of these need not run. */
  culprit_plan_filter = '?',  /* As culprit_plan_only, but a pattern. */
  culprit_plan_exclude = '!', /* A pattern for tests that must not run. */
  culprit_plan_test = 't',    /* A pattern for test functions, which replaces guessing. */
  culprit_plan_failure = 'f'  /* A pattern for functions that mean a failure. */
};

struct CulpritBoard {
  /* From the runner: how harnesses without a listener may be divided. */
  uint32_t by_function;
  uint32_t by_check;
  uint32_t plan_size; /* Without the null. */

  /* To the runner. */
  uint32_t steps;   /* Rises with each test case and each process outside one. */
  uint32_t planned; /* The cases that listeners expect to run. */
  uint32_t begun;
  uint32_t advances; /* Rises, now and then, while a test's own counting loop goes on. */
  int32_t pid;       /* Who took the last step. */
  char name[232];
};

#endif
