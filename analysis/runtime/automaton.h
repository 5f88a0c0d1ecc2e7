/* Makes a repeated probe cost one comparison and one increment.

   A function's automaton is built as the function runs. A state is one value of all its fields, and
   a transition says which count a probe raises there and which state follows. It is only a cache:
   where it would grow too large, and in every thread but one, probes search the thread's table.
   A function whose automaton has grown too large still gets one for each innermost loop. */
#ifndef CULPRIT_RUNTIME_AUTOMATON_H
#define CULPRIT_RUNTIME_AUTOMATON_H

#include "analysis/runtime/log.h"
#include "analysis/runtime/probe_parts.h"

/* Part of every check. It changes with each segment, and matches nothing in other threads. */
extern CULPRIT_HIDDEN _Thread_local uint64_t thread_stamp;

/* The `last` of the thread that owns the automata. */
extern CULPRIT_HIDDEN uint64_t* owners_last;

/* The state of a frame that holds its own fields. It has no transitions. */
extern CULPRIT_HIDDEN struct CulpritState outside_automaton;

static const uint64_t foreign_stamp = UINT64_C(1) << 63;

/* `choice` is a run's outcome, or the writer that a read found. */
static inline struct CulpritTransition* transition_for(struct CulpritState* state,
                                                       uint64_t choice) {
  return state->transitions + (choice % culprit_transitions);
}

static inline uint64_t check_for(const struct CulpritProbe* probe, uint64_t choice) {
  return thread_stamp + (uintptr_t)probe + (choice << 40);
}

enum { misses_per_grant = 16384 };

/* Now and then a call that has fallen out of its automaton is let back in. */
static inline bool is_grant_due(const struct CulpritProbe* probe) {
  return probe_root(probe)->misses % misses_per_grant == 0;
}

/* The calling thread becomes the owner if there is none. */
void automaton_offer(uint64_t* last);
void automaton_release(void);
void automaton_after_fork(void);

/* Makes every transition miss once, so that the new segment gets counts of its own. */
void automaton_start_segment(void);

/* Puts the state's fields into the frame, and returns that state. */
struct CulpritState* automaton_leave(struct Frame* frame, const struct CulpritProbe* probe);

/* Returns to the automaton after a probe that left it at `from`, and remembers the way. */
void automaton_enter(struct Frame* frame, const struct CulpritProbe* probe,
                     struct CulpritState* from, uint64_t choice, uint32_t outcome, uint64_t* count);

#endif
