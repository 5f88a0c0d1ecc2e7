#include "analysis/runtime/visit.h"

#include "analysis/runtime/automaton.h"
#include "analysis/runtime/observe.h"
#include "analysis/runtime/replay.h"
#include "analysis/runtime/shadow.h"

_Thread_local unsigned static_depth;
_Thread_local bool visiting;

static bool begin_visit(void) {
  if (visiting) return false;
  visiting = true;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  return true;
}

static void end_visit(const struct CulpritProbe* probe) {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  visiting = false;
  if (probe->tag == watched_tag) replay_count_firing();
}

/* A watched probe is never cached, so that each of its firings comes here. */
static bool may_cache(const struct CulpritProbe* probe) {
  return thread_stamp != foreign_stamp && probe->tag != watched_tag;
}

/* Null if the observation has no count in this segment yet. */
INLINE const struct Entry* recall(uint64_t tag, const uint64_t* key, unsigned size) {
  const struct Entry* entry = table_find(tag, key, size);
  const bool is_current =
      entry->tag != 0 && (uintptr_t)entry->count >= *thread_table->segment_start;
  return is_current ? entry : NULL;
}

INLINE void step(const struct CulpritProbe* probe, struct Frame* frame, const struct Entry* entry,
                 unsigned size, struct CulpritState* from, uint64_t choice, uint32_t outcome) {
  if (entry == NULL) return;
  *thread_table->last = (uintptr_t)entry->count;
  ++*entry->count;
  const uint64_t* bits = size < 2 ? &entry->bits : entry->words + size;
  for (unsigned i = 0; i < size; ++i) {
    const struct CulpritWord* word = probe_words(probe) + i;
    frame->words[word->index] = (frame->words[word->index] & word->keep) | bits[i];
  }
  if (!may_cache(probe)) return;
  ++probe_root(probe)->misses;
  if (from != &outside_automaton || probe->loop_distance != 0 || is_grant_due(probe)) {
    automaton_enter(frame, probe, from, choice, outcome, entry->count);
  }
}

static struct CulpritState* leave(struct Frame* frame, const struct CulpritProbe* probe) {
  return frame->state == &outside_automaton ? &outside_automaton : automaton_leave(frame, probe);
}

INLINE void run_with_key(const struct CulpritProbe* probe, struct Frame* frame, uint64_t left,
                         uint64_t right, uint32_t outcome, unsigned operand_count, uint64_t* key,
                         unsigned size) {
  struct CulpritState* from = leave(frame, probe);
#pragma clang loop vectorize(disable)
  for (unsigned i = 0; i < size; ++i) {
    key[i] = frame->words[probe_words(probe)[i].index] & probe_words(probe)[i].read;
  }
  const struct Entry* entry = recall(probe->tag + outcome, key, size);
  if (entry == NULL) {
    entry = observe(&(struct Firing){
        probe, access_none, outcome, size, key, frame, operand_count, {left, right}, CALLER});
  }
  step(probe, frame, entry, size, from, outcome, outcome);
}

void visit_run(const struct CulpritProbe* probe, struct Frame* frame, uint64_t left, uint64_t right,
               uint32_t outcome, unsigned operand_count) {
  if (!begin_visit()) return;
  /* The usual sizes get code without loops. */
  uint64_t small[3];
  if (probe->word_count == 1) {
    run_with_key(probe, frame, left, right, outcome, operand_count, small, 1);
  } else if (probe->word_count == 2) {
    run_with_key(probe, frame, left, right, outcome, operand_count, small, 2);
  } else if (probe->word_count == 3) {
    run_with_key(probe, frame, left, right, outcome, operand_count, small, 3);
  } else {
    uint64_t key[probe->word_count + 1];
    run_with_key(probe, frame, left, right, outcome, operand_count, key, probe->word_count);
  }
  end_visit(probe);
}

INLINE const struct Entry* find_access(const struct CulpritProbe* probe, enum Access access,
                                       uint64_t key, const void* caller) {
  const unsigned size = access == access_read;
  const struct Entry* entry = recall(probe->tag, &key, size);
  if (entry != NULL) return entry;
  return observe(&(struct Firing){
      .probe = probe, .access = access, .key_size = size, .key = &key, .caller = caller});
}

void visit_tracked_read(const struct CulpritProbe* probe, struct Frame* frame, uint32_t writer) {
  if (!begin_visit()) return;
  struct CulpritState* from = leave(frame, probe);
  step(probe, frame, find_access(probe, access_read, writer, CALLER), 1, from, writer, 0);
  end_visit(probe);
}

/* Returns the entry's bits. Only a run is counted; of an access, it is enough that it happened. */
INLINE uint64_t visit_lone(struct CulpritLoneProbe* lone, enum Access access, uint64_t key,
                           const void* caller) {
  if (!begin_visit()) return 0;
  const struct Entry* entry = find_access(&lone->probe, access, key, caller);
  if (entry != NULL) {
    *thread_table->last = (uintptr_t)entry->count;
    *entry->count = access == access_none ? *entry->count + 1 : 1;
    if (may_cache(&lone->probe)) {
      lone->count = entry->count;
      lone->cell = entry->bits;
      lone->checks[1] = lone->checks[0];
      __atomic_store_n(&lone->checks[0], thread_stamp + key, __ATOMIC_RELEASE);
    }
  }
  const uint64_t bits = entry != NULL ? entry->bits : 0;
  end_visit(&lone->probe);
  return bits;
}

void visit_reach(struct CulpritLoneProbe* lone) { visit_lone(lone, access_none, 0, CALLER); }

void visit_read(struct CulpritLoneProbe* lone, const void* address) {
  visit_lone(lone, access_read, shadow_writer(address), CALLER);
}

uint32_t visit_write(struct CulpritLoneProbe* lone, const void* caller) {
  return visit_lone(lone, access_write, 0, caller);
}
