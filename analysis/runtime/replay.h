/* What `culprit debug` needs in order to stop at one firing of one probe.

   $CULPRIT_WATCH is the probe's tag. Its firings are counted, each of its visits ends with the
   count so far, and the process's program, environment and input are copied beside its log. When
   the count is $CULPRIT_STOP, the probe sets __culprit_caller and calls __culprit_stop. */
#ifndef CULPRIT_RUNTIME_REPLAY_H
#define CULPRIT_RUNTIME_REPLAY_H

#include "analysis/runtime/log.h"

extern CULPRIT_HIDDEN uint64_t watched_tag;
extern CULPRIT_HIDDEN uint64_t watched_firings;

void replay_count_firing(void);

#endif
