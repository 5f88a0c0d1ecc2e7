/* Each thread's index of the observations that it has made.

   Threads share no table and no count, so probes need neither locks nor atomic additions. */
#ifndef CULPRIT_RUNTIME_TABLE_H
#define CULPRIT_RUNTIME_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "analysis/runtime/log_format.h"

struct Entry {
  uint64_t tag; /* The probe's, with the outcome added; 0 if the entry is free. */
  uint64_t key; /* One word, or a digest of several. */
  union {
    uint64_t bits;   /* The new bits of one word; for a write, its shadow cell. */
    uint64_t* words; /* For several words, their key and then their new bits. */
  };
  uint64_t* count; /* In the log. */
};

struct Table {
  uint64_t mask;
  uint64_t* last;
  const uint64_t* segment_start;
  uint64_t size;
  uint64_t* spare_words;
  size_t spare_word_count;
  struct Table* next_idle;
  struct Entry entries[];
};

/* Never null: a thread starts with a table that is empty. */
extern __attribute__((visibility("hidden"))) _Thread_local struct Table* thread_table;

static inline uint64_t table_home(const struct Table* table, uint64_t tag, uint64_t key) {
  return ((tag ^ key) * UINT64_C(0xff51afd7ed558ccd) >> 40) & table->mask;
}

/* Makes room for one more entry and `words` spare words. Returns false if there is no memory. */
bool table_make_room(size_t words);

#endif
