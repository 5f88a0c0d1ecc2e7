/* What a probe does when its cache misses: finds its observation, or logs it, and counts it. */
#ifndef CULPRIT_RUNTIME_VISIT_H
#define CULPRIT_RUNTIME_VISIT_H

#include "analysis/runtime/log.h"
#include "analysis/runtime/probe_parts.h"

#define INLINE static inline __attribute__((always_inline))

/* The instrumented code, for a function that is reached from there by tail calls alone. */
#define CALLER __builtin_return_address(0)

/* The operands are kept if `operand_count` is 2. */
void visit_run(const struct CulpritProbe* probe, struct Frame* frame, uint64_t left, uint64_t right,
               uint32_t outcome, unsigned operand_count);
void visit_tracked_read(const struct CulpritProbe* probe, struct Frame* frame, uint32_t writer);

void visit_reach(struct CulpritLoneProbe* lone);
void visit_read(struct CulpritLoneProbe* lone, const void* address);
/* Returns the write's shadow cell without the byte. */
uint32_t visit_write(struct CulpritLoneProbe* lone, const void* caller);

/* How many initialisers of static variables this thread is in. */
extern CULPRIT_HIDDEN _Thread_local unsigned static_depth;

/* Set while this thread changes its table, so that a signal handler's probes keep out. */
extern CULPRIT_HIDDEN _Thread_local bool visiting;

#endif
