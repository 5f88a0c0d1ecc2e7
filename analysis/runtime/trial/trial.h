/* The runtime for experiments. It records no trace: it chooses variants, counts steps and reports
   verdicts. */
#pragma once

#include <stdbool.h>

#include "analysis/runtime/log.h"
#include "analysis/runtime/trial/trial_format.h"

/* Never null. Outside a sandbox it is private, and nothing is changed or limited. */
extern CULPRIT_HIDDEN struct CulpritTrial* trial;

/* Takes the orders, at the start of a run. */
void take_orders(void);

/* If this is the place at which the process is to fork, returns once in each child, with true. */
bool fork_if_asked(uint32_t boundary);

__attribute__((noreturn)) void starve(void);

static inline void take_step(void) {
  if (__builtin_expect(--trial->progress.fuel < 0, 0)) starve();
}
