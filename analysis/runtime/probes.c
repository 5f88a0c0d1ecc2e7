/* The functions that instrumented code calls. A probe that has been this way before in this
   segment finds its entry, raises the count, and takes the frame's new bits from the entry. */
#include <string.h>

#include "analysis/runtime/log.h"
#include "analysis/runtime/shadow.h"
#include "analysis/runtime/visit.h"

#define INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect((condition), 1)

/* Returns null if there is no such entry in this segment. */
INLINE const struct Entry* find(const struct Table* table, uint64_t tag, uint64_t key) {
  for (uint64_t at = table_home(table, tag, key);; at = (at + 1) & table->mask) {
    const struct Entry* entry = table->entries + at;
    if (LIKELY(entry->tag == tag && entry->key == key)) {
      return LIKELY((uintptr_t)entry->count >= *table->segment_start) ? entry : NULL;
    }
    if (entry->tag == 0) return NULL;
  }
}

INLINE void count(const struct Table* table, const struct Entry* entry) {
  uint64_t* counter = entry->count;
  *table->last = (uintptr_t)counter;
  ++*counter;
}

INLINE bool repeat_run(uint64_t* frame, const struct CulpritProbe* probe, uint32_t outcome,
                       unsigned size) {
  const struct Table* table = thread_table;
  const struct CulpritWord* words = probe_words(probe);
  uint64_t digest = 0;
  for (unsigned i = 0; i < size; ++i) {
    digest = digest_step(digest, frame[words[i].index] & words[i].read);
  }
  const struct Entry* entry = find(table, probe->tag + outcome, digest);
  if (!LIKELY(entry != NULL)) return false;
  const uint64_t* bits = &entry->bits;
  if (size > 1) {
    /* The last word of the key follows from the others and the digest. */
    for (unsigned i = 0; i + 1 < size; ++i) {
      if (!LIKELY(entry->words[i] == (frame[words[i].index] & words[i].read))) return false;
    }
    bits = entry->words + size;
  }
  for (unsigned i = 0; i < size; ++i) {
    uint64_t* word = frame + words[i].index;
    *word = (*word & words[i].keep) | bits[i];
  }
  count(table, entry);
  return true;
}

#define RUN_PROBES(suffix, size)                                                                   \
  CULPRIT_EXPORT void __culprit_run_##suffix(const struct CulpritProbe* probe, uint64_t* frame) {  \
    if (!repeat_run(frame, probe, 0, size)) visit_run(frame, probe, 0, 0, 0, 0);                   \
  }                                                                                                \
  CULPRIT_EXPORT void __culprit_decide_##suffix(const struct CulpritProbe* probe, uint64_t* frame, \
                                                uint32_t outcome) {                                \
    if (!repeat_run(frame, probe, outcome, size)) visit_run(frame, probe, outcome, 0, 0, 0);       \
  }                                                                                                \
  CULPRIT_EXPORT void __culprit_compare_##suffix(const struct CulpritProbe* probe,                 \
                                                 uint64_t* frame, uint64_t left, uint64_t right) { \
    const int64_t a = left ^ probe->bias;                                                          \
    const int64_t b = right ^ probe->bias;                                                         \
    const uint32_t outcome = ((a >= b) + (a > b)) & probe->outcome_mask;                           \
    if (!repeat_run(frame, probe, outcome, size))                                                  \
      visit_run(frame, probe, outcome, 2, left, right);                                            \
  }

RUN_PROBES(0, 0)
RUN_PROBES(1, 1)
RUN_PROBES(2, 2)
RUN_PROBES(3, 3)
RUN_PROBES(many, probe->word_count)

/* A run that needs no frame. */
CULPRIT_EXPORT void __culprit_reach(const struct CulpritProbe* probe) {
  if (!repeat_run(NULL, probe, 0, 0)) visit_run(NULL, probe, 0, 0, 0, 0);
}

INLINE uint64_t count_read(const struct CulpritProbe* probe, const void* address) {
  const struct Table* table = thread_table;
  const uint32_t writer = shadow_writer(address);
  const struct Entry* entry = find(table, probe->tag, writer);
  if (!LIKELY(entry != NULL)) return visit_read(probe, writer);
  count(table, entry);
  return entry->bits;
}

CULPRIT_EXPORT void __culprit_read(const struct CulpritProbe* probe, const void* address) {
  count_read(probe, address);
}

/* A read of memory that the same function may have written, so that a node's state depends on it.
 */
CULPRIT_EXPORT void __culprit_read_into(const struct CulpritProbe* probe, const void* address,
                                        uint64_t* frame) {
  const uint64_t bits = count_read(probe, address);
  const struct CulpritWord* word = probe_words(probe);
  frame[word->index] = (frame[word->index] & word->keep) | bits;
}

INLINE uint32_t count_write(const struct CulpritProbe* probe) {
  const struct Table* table = thread_table;
  const struct Entry* entry = find(table, probe->tag, 0);
  if (!LIKELY(entry != NULL)) return visit_write(probe);
  count(table, entry);
  return entry->bits;
}

/* Called before the store, so that a store that crashes has been counted. The bits of the word
   beyond the value are undefined. */
#define WRITE_PROBE(size, type)                                                               \
  CULPRIT_EXPORT void __culprit_write_##size(const struct CulpritProbe* probe, void* address, \
                                             uint64_t word) {                                 \
    typedef unsigned char Bytes __attribute__((vector_size(size)));                           \
    typedef uint32_t Cells __attribute__((vector_size(4 * (size))));                          \
    const uint32_t writer = count_write(probe);                                               \
    const type value = word;                                                                  \
    Bytes bytes;                                                                              \
    memcpy(&bytes, &value, size);                                                             \
    const Cells cells = __builtin_convertvector(bytes, Cells) | writer;                       \
    memcpy(shadow_cell(address), &cells, sizeof cells);                                       \
  }

WRITE_PROBE(1, uint8_t)
WRITE_PROBE(2, uint16_t)
WRITE_PROBE(4, uint32_t)
WRITE_PROBE(8, uint64_t)

/* Called after a store of any other size. */
CULPRIT_EXPORT void __culprit_wrote(const struct CulpritProbe* probe, const unsigned char* address,
                                    uint64_t size) {
  const uint32_t writer = count_write(probe);
  uint32_t* cells = shadow_cell(address);
  if (size > shadow_longest_write) {
    shadow_clear(address, size);
    size = shadow_longest_write;
  }
  for (uint64_t i = 0; i < size; ++i) cells[i] = writer | address[i];
}
