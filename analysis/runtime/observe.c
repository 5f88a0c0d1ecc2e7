#include "analysis/runtime/observe.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/runtime/events.h"
#include "analysis/runtime/replay.h"
#include "analysis/runtime/shadow.h"
#include "analysis/runtime/visit.h"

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
  for (const char* at = name; *at != '\0'; ++at) digest = (digest * 131) + *at;
  if (__atomic_exchange_n(&noted[digest % remembered], digest, __ATOMIC_RELAXED) == digest) return;
  char path[PATH_MAX] = "";
  const bool is_resolved = name[0] != '\0' ? realpath(name, path) != NULL
                                           : readlink("/proc/self/exe", path, sizeof path - 1) > 0;
  const char* resolved = is_resolved ? path : name;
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
  record->caller = (uintptr_t)firing->caller;
  memcpy(record + 1, firing->key, firing->key_size * 8);
  log_commit(&record->record,
             firing->access == access_read ? culprit_record_read : culprit_record_observation);
  return record->record.number;
}

static uint64_t* log_visit(const struct Firing* firing, uint32_t observation) {
  const struct CulpritProbe* probe = firing->probe;
  const bool is_watched = probe->tag == watched_tag;
  const size_t value_count = firing->operand_count + probe->value_count + is_watched;
  struct CulpritVisitRecord* record = log_reserve(sizeof *record + (value_count * 8));
  if (record == NULL) return NULL;
  record->record.number = observation;
  uint64_t* value = (uint64_t*)(record + 1);
  for (unsigned i = 0; i < firing->operand_count; ++i) *value++ = firing->operands[i];
  for (unsigned i = 0; i < probe->value_count; ++i) {
    const uint64_t word = firing->frame->words[probe->frame_words + i];
    const unsigned size = probe_value_sizes(probe)[i];
    /* The rest of a small value's word is whatever the stack held. */
    *value++ = size == 0 ? word != 0 : word & UINT64_MAX >> (64 - (8 * size));
  }
  if (is_watched) *value = watched_firings;
  log_commit(&record->record, culprit_record_visit);
  return &record->count;
}

/* What a static variable's initialiser writes has no writer, or else the one test that happened
   to run it would see a writer where the others see none. */
static uint32_t shadow_cell_for(const struct CulpritProbe* probe, uint32_t observation) {
  if (static_depth > 0 || observation >= shadow_most_writers || writer_tags() == NULL) return 0;
  writer_tags()[observation] = probe->tag;
  return observation << 8;
}

static void fill_entry(struct Entry* entry, const struct Firing* firing) {
  if (firing->key_size < 2) {
    compute_bits(firing, &entry->bits);
    return;
  }
  entry->words = table_take_words(2 * firing->key_size);
  memcpy(entry->words, firing->key, firing->key_size * 8);
  compute_bits(firing, entry->words + firing->key_size);
}

static const struct Entry* log_firing(const struct Firing* firing) {
  if (log_header()->incomplete || !table_make_room(2 * firing->key_size)) return NULL;
  const uint64_t tag = firing->probe->tag + firing->outcome;
  struct Entry* entry = table_find(tag, firing->key, firing->key_size);
  const bool is_new = entry->tag == 0;
  /* The thread may just have taken over a table that has it. */
  if (!is_new && (uintptr_t)entry->count >= *thread_table->segment_start) return entry;
  const uint32_t observation =
      is_new ? log_observation(firing) : ((struct CulpritRecord*)entry->count - 1)->number;
  uint64_t* count = log_visit(firing, observation);
  if (count == NULL) return NULL;
  if (is_new) fill_entry(entry, firing);
  if (firing->access == access_write) entry->bits = shadow_cell_for(firing->probe, observation);
  entry->count = count;
  if (is_new) table_claim(entry, tag, firing->key, firing->key_size);
  return entry;
}

const struct Entry* observe(const struct Firing* firing) {
  const int saved_errno = errno;
  check_output();
  const struct Entry* entry = log_firing(firing);
  if (entry == NULL) log_header()->incomplete = 1;
  errno = saved_errno;
  return entry;
}
