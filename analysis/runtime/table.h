/* Each thread's index of the observations that it has made.

   Threads share no table and no count, so probes need neither locks nor atomic additions. */
#ifndef CULPRIT_RUNTIME_TABLE_H
#define CULPRIT_RUNTIME_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "analysis/runtime/log.h"

struct Entry {
  uint64_t tag;    /* The probe's, with the outcome added; 0 if the entry is free. */
  uint64_t digest; /* Of the key; a key of one word is its own digest. */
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
  _Alignas(sizeof(struct Entry)) struct Entry entries[];
};

/* Never null: a thread starts with a table that is empty. */
extern CULPRIT_HIDDEN _Thread_local struct Table* thread_table;

static inline uint64_t digest_of(const uint64_t* key, unsigned size) {
  uint64_t digest = 0;
  for (unsigned i = 0; i < size; ++i) digest = ((digest << 23 | digest >> 41) * 5) + key[i];
  return digest;
}

static inline uint64_t table_home(const struct Table* table, uint64_t tag, uint64_t digest) {
  const uint64_t mixed = tag ^ digest ^ (digest >> 32);
  return (mixed * UINT64_C(0xff51afd7ed558ccd) >> 40) & table->mask;
}

/* Returns the free entry where it belongs if there is no such entry. */
static inline struct Entry* table_find(uint64_t tag, const uint64_t* key, unsigned size) {
  struct Table* table = thread_table;
  const uint64_t digest = digest_of(key, size);
  for (uint64_t at = table_home(table, tag, digest);; at = (at + 1) & table->mask) {
    struct Entry* entry = table->entries + at;
    if (entry->tag == tag && entry->digest == digest) {
      /* The last word of the key follows from the others and the digest. */
      unsigned same = 1;
      while (same < size && entry->words[same - 1] == key[same - 1]) ++same;
      if (same >= size) return entry;
    } else if (entry->tag == 0) {
      return entry;
    }
  }
}

/* Makes room for one more entry and `words` spare words. Returns false if there is no memory. */
bool table_make_room(size_t words);
uint64_t* table_take_words(size_t count);

/* Makes a free entry findable, once the rest of it has been filled in. */
void table_claim(struct Entry* entry, uint64_t tag, const uint64_t* key, unsigned size);

#endif
