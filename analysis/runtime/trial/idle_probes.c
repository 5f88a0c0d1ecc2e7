/* The probes of units that were not compiled again for an experiment. They only count steps. */
#include "analysis/runtime/trial/trial.h"

#define STEP(name) \
  CULPRIT_EXPORT void __culprit_##name(void) { take_step(); }
#define IDLE(name) \
  CULPRIT_EXPORT void __culprit_##name(void) {}

/* Units that were compiled again call this one, in each function and each loop. */
STEP(step)

STEP(run)
STEP(decide)
STEP(test)
STEP(order_signed)
STEP(order_unsigned)
STEP(order_pointers)
STEP(identify)
STEP(reach)
IDLE(read)
IDLE(read_into)
IDLE(write_1)
IDLE(write_2)
IDLE(write_4)
IDLE(write_8)
IDLE(wrote)
IDLE(throwing)
