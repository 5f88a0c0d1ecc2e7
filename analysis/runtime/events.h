/* Notes where things went wrong: the stack of a crash or an exception, and the first wrong byte of
   output. */
#ifndef CULPRIT_RUNTIME_EVENTS_H
#define CULPRIT_RUNTIME_EVENTS_H

#include "analysis/runtime/log.h"

/* Returns how many frames it stored, innermost first. */
unsigned capture_stack(struct CulpritFrameRecord* frames, unsigned most);

/* Exceptions are too common to log, so the last one is kept until a failure makes it matter. */
void log_last_throw(void);
void forget_last_throw(void);

/* Compares what standard output has buffered with the file $CULPRIT_EXPECTED, if that is set. */
void check_output(void);

#endif
