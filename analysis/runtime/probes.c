/* The functions that instrumented code calls, and their fast paths. */
#include <string.h>

#include "analysis/runtime/automaton.h"
#include "analysis/runtime/shadow.h"
#include "analysis/runtime/visit.h"

#define LIKELY(condition) __builtin_expect((condition), 1)

INLINE void count(uint64_t* counter) {
  *owners_last = (uintptr_t)counter;
  ++*counter;
}

INLINE bool follow(const struct CulpritProbe* probe, struct Frame* frame, uint64_t choice) {
  const struct CulpritTransition* transition = transition_for(frame->state, choice);
  if (!LIKELY(transition->check == check_for(probe, choice))) return false;
  frame->state = transition->next;
  count(transition->count);
  return true;
}

CULPRIT_EXPORT void __culprit_run(const struct CulpritProbe* probe, struct Frame* frame) {
  if (!follow(probe, frame, 0)) visit_run(probe, frame, 0, 0, 0, 0);
}

CULPRIT_EXPORT void __culprit_decide(const struct CulpritProbe* probe, struct Frame* frame,
                                     uint32_t outcome) {
  if (!follow(probe, frame, outcome)) visit_run(probe, frame, 0, 0, outcome, 0);
}

/* Only the lowest bit of `truth` is defined. */
CULPRIT_EXPORT void __culprit_test(const struct CulpritProbe* probe, struct Frame* frame,
                                   uint64_t truth) {
  const uint64_t outcome = 1 + (truth & 1);
  if (!follow(probe, frame, outcome)) visit_run(probe, frame, 0, 0, outcome, 0);
}

#define COMPARE_PROBE(name, type, outcome_of, kept)                                           \
  CULPRIT_EXPORT void __culprit_##name(const struct CulpritProbe* probe, struct Frame* frame, \
                                       type left, type right) {                               \
    const uint64_t outcome = (outcome_of);                                                    \
    if (!follow(probe, frame, outcome))                                                       \
      visit_run(probe, frame, (kept)left, (kept)right, outcome, 2);                           \
  }

COMPARE_PROBE(order_signed, int64_t, (left >= right) + (left > right), int64_t)
COMPARE_PROBE(order_unsigned, uint64_t, (left >= right) + (left > right), uint64_t)
COMPARE_PROBE(order_pointers, uint64_t, (left >= right) + (left > right), bool)
COMPARE_PROBE(identify, uint64_t, left == right, bool)

CULPRIT_EXPORT void __culprit_reach(struct CulpritLoneProbe* lone) {
  if (LIKELY(lone->checks[0] == thread_stamp)) {
    count(lone->count);
  } else {
    visit_reach(lone);
  }
}

/* Here the byte need not be checked: if it is stale the writer is unknown, which says nothing. */
CULPRIT_EXPORT void __culprit_read(struct CulpritLoneProbe* lone, const void* address) {
  const uint64_t check = thread_stamp + (*shadow_cell(address) >> 8);
  if (LIKELY(lone->checks[0] == check) || lone->checks[1] == check) {
    *owners_last = (uintptr_t)lone->count;
  } else {
    visit_read(lone, address);
  }
}

/* A read of memory that the same function may have written, so that a node's state depends on it.
 */
CULPRIT_EXPORT void __culprit_read_into(const struct CulpritProbe* probe, struct Frame* frame,
                                        const void* address) {
  const uint32_t writer = shadow_writer(address);
  if (!follow(probe, frame, writer)) visit_tracked_read(probe, frame, writer);
}

INLINE bool repeat_write(const struct CulpritLoneProbe* lone) {
  if (!LIKELY(lone->checks[0] == thread_stamp)) return false;
  *owners_last = (uintptr_t)lone->count;
  return true;
}

/* Called before the store, so that a store that crashes has been seen. The bits of the word beyond
   the value are undefined. */
#define WRITE_PROBE(size, type)                                                            \
  INLINE void shade_##size(void* address, type value, uint32_t writer) {                   \
    typedef unsigned char Bytes __attribute__((vector_size(size)));                        \
    typedef uint32_t Cells __attribute__((vector_size(4 * (size))));                       \
    Bytes bytes;                                                                           \
    memcpy(&bytes, &value, size);                                                          \
    const Cells cells = __builtin_convertvector(bytes, Cells) | writer;                    \
    memcpy(shadow_cell(address), &cells, sizeof cells);                                    \
  }                                                                                        \
  __attribute__((noinline)) static void first_write_##size(struct CulpritLoneProbe* lone,  \
                                                           void* address, uint64_t word) { \
    shade_##size(address, word, visit_write(lone, CALLER));                                \
  }                                                                                        \
  CULPRIT_EXPORT void __culprit_write_##size(struct CulpritLoneProbe* lone, void* address, \
                                             uint64_t word) {                              \
    if (repeat_write(lone)) {                                                              \
      shade_##size(address, word, lone->cell);                                             \
    } else {                                                                               \
      first_write_##size(lone, address, word);                                             \
    }                                                                                      \
  }

WRITE_PROBE(1, uint8_t)
WRITE_PROBE(2, uint16_t)
WRITE_PROBE(4, uint32_t)
WRITE_PROBE(8, uint64_t)

/* Called after a store of any other size. */
CULPRIT_EXPORT void __culprit_wrote(struct CulpritLoneProbe* lone, const unsigned char* address,
                                    uint64_t size) {
  const uint32_t writer = repeat_write(lone) ? lone->cell : visit_write(lone, CALLER);
  uint32_t* restrict cells = shadow_cell(address);
  if (size > shadow_longest_write) {
    shadow_clear(address, size);
    size = shadow_longest_write;
  }
  for (uint64_t i = 0; i < size; ++i) cells[i] = writer | address[i];
}
