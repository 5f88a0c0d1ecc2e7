#include "analysis/runtime/visit.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/runtime/log.h"
#include "analysis/runtime/shadow.h"

_Thread_local unsigned static_depth;
_Thread_local bool visiting;

/* For `culprit debug`. $CULPRIT_WATCH is a probe's tag: its firings are counted here, and each of
   its visits ends with that count. At the count $CULPRIT_STOP, it calls __culprit_stop. */
CULPRIT_EXPORT uint64_t __culprit_firings;
static uint64_t watched_tag;
static uint64_t stop_firing = UINT64_MAX;

CULPRIT_EXPORT __attribute__((noinline)) void __culprit_stop(void) { __asm__ volatile(""); }

__attribute__((constructor)) static void read_watch(void) {
  const char* watch = getenv("CULPRIT_WATCH");
  const char* stop = getenv("CULPRIT_STOP");
  if (watch != NULL) watched_tag = strtoull(watch, NULL, 10);
  if (stop != NULL) stop_firing = strtoull(stop, NULL, 10);
}

enum Access { access_none, access_read, access_write };

struct Firing {
  const struct CulpritProbe* probe;
  enum Access access;
  uint32_t outcome;
  unsigned key_size;
  const uint64_t* key;
  unsigned value_count;
  uint64_t* values; /* With room for one more. */
};

/* By observation, the tags of the probes that write. */
static uint64_t* writer_tags(void) {
  static uint64_t* tags;
  if (__atomic_load_n(&tags, __ATOMIC_ACQUIRE) == NULL) {
    uint64_t* none = NULL;
    __atomic_compare_exchange_n(&tags, &none, reserve_memory(shadow_most_writers * sizeof *tags),
                                false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
  }
  return tags;
}

static const struct CulpritMove* probe_moves(const struct CulpritProbe* probe) {
  return (const struct CulpritMove*)(probe_words(probe) + probe->word_count);
}

static uint64_t moved_bits(const struct Firing* firing, const struct CulpritMove* move) {
  if (move->kind == culprit_move_outcome) return firing->outcome + 1;
  if (move->kind == culprit_move_copy) {
    return firing->key[move->from_word] >> move->from_shift & ((UINT64_C(1) << move->width) - 1);
  }
  const uint64_t tag = culprit_probe_tag(firing->probe->function, move->writer);
  return firing->key[0] != 0 && writer_tags()[firing->key[0]] == tag ? move->definition : 0;
}

static void compute_bits(const struct Firing* firing, uint64_t* bits) {
  const struct CulpritProbe* probe = firing->probe;
  for (unsigned i = 0; i < probe->word_count; ++i) bits[i] = probe_words(probe)[i].set;
  for (unsigned i = 0; i < probe->move_count; ++i) {
    const struct CulpritMove* move = probe_moves(probe) + i;
    bits[move->to_word] |= moved_bits(firing, move) << move->to_shift;
  }
}

/* Tells the reader which file holds the probe's graph. Repeats are harmless. */
__attribute__((noinline)) static void note_binary(const char* name) {
  enum { remembered = 64 };
  static uint64_t noted[remembered];
  uint64_t digest = 1;
  for (const char* at = name; *at != '\0'; ++at) digest = digest_step(digest, *at);
  if (__atomic_exchange_n(&noted[digest % remembered], digest, __ATOMIC_RELAXED) == digest) return;
  char path[PATH_MAX];
  const char* resolved = realpath(name[0] != '\0' ? name : "/proc/self/exe", path);
  if (resolved == NULL) resolved = name;
  struct CulpritRecord* record = log_reserve_with_strings(sizeof *record, &resolved, 1);
  if (record != NULL) log_commit(record, culprit_record_binary);
}

static uint32_t log_observation(const struct Firing* firing) {
  struct dl_find_object binary;
  if (_dl_find_object((void*)firing->probe, &binary) == 0)
    note_binary(binary.dlfo_link_map->l_name);
  struct CulpritObservationRecord* record = log_reserve(sizeof *record + (firing->key_size * 8));
  if (record == NULL) return 0;
  record->record.number = __atomic_add_fetch(&log_header()->observation_count, 1, __ATOMIC_RELAXED);
  record->function = firing->probe->function;
  record->probe = firing->probe->index;
  record->outcome = firing->outcome;
  memcpy(record + 1, firing->key, firing->key_size * 8);
  log_commit(&record->record,
             firing->access == access_read ? culprit_record_read : culprit_record_observation);
  return record->record.number;
}

static uint64_t* log_visit(const struct Firing* firing, uint32_t observation) {
  struct CulpritVisitRecord* record = log_reserve(sizeof *record + (firing->value_count * 8));
  if (record == NULL) return NULL;
  record->record.number = observation;
  uint64_t* values = (uint64_t*)(record + 1);
  for (unsigned i = 0; i < firing->value_count; ++i) values[i] = firing->values[i];
  log_commit(&record->record, culprit_record_visit);
  return &record->count;
}

/* Returns the free entry where it belongs if the observation is new. */
static struct Entry* find_entry(const struct Firing* firing, uint64_t tag, uint64_t digest) {
  struct Table* table = thread_table;
  for (uint64_t at = table_home(table, tag, digest);; at = (at + 1) & table->mask) {
    struct Entry* entry = table->entries + at;
    if (entry->tag == 0) return entry;
    if (entry->tag == tag && entry->key == digest &&
        (firing->key_size < 2 || memcmp(entry->words, firing->key, firing->key_size * 8) == 0)) {
      return entry;
    }
  }
}

/* What a static variable's initialiser writes has no writer, or else the one test that happened
   to run it would see a writer where the others see none. */
static uint32_t shadow_cell_for(const struct CulpritProbe* probe, uint32_t observation) {
  if (static_depth > 0 || observation >= shadow_most_writers || writer_tags() == NULL) return 0;
  writer_tags()[observation] = probe->tag;
  return observation << 8;
}

static void fill_entry(struct Entry* entry, const struct Firing* firing) {
  struct Table* table = thread_table;
  ++table->size;
  if (firing->key_size < 2) {
    compute_bits(firing, &entry->bits);
  } else {
    entry->words = table->spare_words;
    table->spare_words += 2 * firing->key_size;
    table->spare_word_count -= 2 * firing->key_size;
    memcpy(entry->words, firing->key, firing->key_size * 8);
    compute_bits(firing, entry->words + firing->key_size);
  }
}

static const struct Entry* count_firing(const struct Firing* firing, uint64_t tag) {
  if (log_header()->incomplete || !table_make_room(2 * firing->key_size)) return NULL;
  uint64_t digest = 0;
  for (unsigned i = 0; i < firing->key_size; ++i) digest = digest_step(digest, firing->key[i]);
  struct Entry* entry = find_entry(firing, tag, digest);
  const bool is_new = entry->tag == 0;
  if (is_new || (uintptr_t)entry->count < *thread_table->segment_start) {
    const uint32_t observation =
        is_new ? log_observation(firing) : ((struct CulpritRecord*)entry->count - 1)->number;
    uint64_t* count = log_visit(firing, observation);
    if (count == NULL) return NULL;
    if (is_new) fill_entry(entry, firing);
    if (firing->access == access_write) entry->bits = shadow_cell_for(firing->probe, observation);
    entry->count = count;
    entry->key = digest;
    __atomic_store_n(&entry->tag, tag, __ATOMIC_RELEASE);
  }
  ++*entry->count;
  *thread_table->last = (uintptr_t)entry->count;
  return entry;
}

/* Returns null if the firing could not be counted. */
static const struct Entry* visit(struct Firing* firing) {
  if (visiting) return NULL;
  visiting = true;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  const int saved_errno = errno;
  uint64_t tag = firing->probe->tag + firing->outcome;
  if (firing->probe->tag == watched_tag) {
    /* Under another tag the fast path never finds it, so that each firing comes here. */
    tag ^= UINT64_C(1) << 62;
    firing->values[firing->value_count++] = __culprit_firings;
    if (__culprit_firings++ == stop_firing) __culprit_stop();
  }
  const struct Entry* entry = count_firing(firing, tag);
  if (entry == NULL) log_header()->incomplete = 1;
  errno = saved_errno;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  visiting = false;
  return entry;
}

void visit_run(uint64_t* frame, const struct CulpritProbe* probe, uint32_t outcome,
               unsigned operand_count, uint64_t left, uint64_t right) {
  const struct CulpritWord* words = probe_words(probe);
  const unsigned size = probe->word_count;
  uint64_t key[size + 1];
  for (unsigned i = 0; i < size; ++i) key[i] = frame[words[i].index] & words[i].read;

  uint64_t values[2 + culprit_most_probe_values + 1];
  values[0] = left;
  values[1] = right;
  const uint8_t* value_sizes = (const uint8_t*)(probe_moves(probe) + probe->move_count);
  for (unsigned i = 0; i < probe->value_count; ++i) {
    /* The rest of a small value's word is whatever the stack held. */
    values[operand_count + i] =
        frame[probe->first_value + i] & UINT64_MAX >> (64 - 8 * value_sizes[i]);
  }

  struct Firing firing = {
      probe, access_none, outcome, size, key, operand_count + probe->value_count, values};
  const struct Entry* entry = visit(&firing);
  if (entry == NULL) return;
  const uint64_t* bits = size < 2 ? &entry->bits : entry->words + size;
  for (unsigned i = 0; i < size; ++i) {
    frame[words[i].index] = (frame[words[i].index] & words[i].keep) | bits[i];
  }
}

static uint64_t visit_access(const struct CulpritProbe* probe, enum Access access, uint64_t key) {
  uint64_t values[1];
  struct Firing firing = {probe, access, 0, access == access_read, &key, 0, values};
  const struct Entry* entry = visit(&firing);
  return entry != NULL ? entry->bits : 0;
}

uint64_t visit_read(const struct CulpritProbe* probe, uint32_t writer) {
  return visit_access(probe, access_read, writer);
}

uint32_t visit_write(const struct CulpritProbe* probe) {
  return visit_access(probe, access_write, 0);
}
