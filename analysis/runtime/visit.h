/* The slow path of every probe: the first time in a segment that it makes an observation. */
#ifndef CULPRIT_RUNTIME_VISIT_H
#define CULPRIT_RUNTIME_VISIT_H

#include "analysis/runtime/probe_format.h"
#include "analysis/runtime/table.h"

static inline const struct CulpritWord* probe_words(const struct CulpritProbe* probe) {
  return (const struct CulpritWord*)(probe + 1);
}

static inline uint64_t digest_step(uint64_t digest, uint64_t word) {
  return (digest << 23 | digest >> 41) * 5 + word;
}

/* Counts a run and updates the frame. The operands are kept if `operand_count` is 2. */
void visit_run(uint64_t* frame, const struct CulpritProbe* probe, uint32_t outcome,
               unsigned operand_count, uint64_t left, uint64_t right);

/* Counts a read, and returns the new bits of its word if it has one. */
uint64_t visit_read(const struct CulpritProbe* probe, uint32_t writer);

/* Counts a write, and returns its shadow cell without the byte. */
uint32_t visit_write(const struct CulpritProbe* probe);

/* How many initialisers of static variables this thread is in. */
extern __attribute__((visibility("hidden"))) _Thread_local unsigned static_depth;

/* Set while this thread changes its table, so that a signal handler's probes keep out. */
extern __attribute__((visibility("hidden"))) _Thread_local bool visiting;

#endif
