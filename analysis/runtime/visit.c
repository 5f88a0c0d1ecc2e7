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

static inline __attribute__((always_inline)) const struct Entry* find(const struct Firing* firing) {
  const struct Entry* entry =
      table_find(firing->probe->tag + firing->outcome, firing->key, firing->key_size);
  if (entry->tag == 0 || (uintptr_t)entry->count < *thread_table->segment_start) {
    entry = observe(firing);
    if (entry == NULL) return NULL;
  }
  *thread_table->last = (uintptr_t)entry->count;
  return entry;
}

static inline __attribute__((always_inline)) void step(const struct Firing* firing,
                                                       struct Frame* frame,
                                                       struct CulpritState* from, uint64_t choice) {
  const struct CulpritProbe* probe = firing->probe;
  const struct Entry* entry = find(firing);
  if (entry == NULL) return;
  ++*entry->count;
  const uint64_t* bits = firing->key_size < 2 ? &entry->bits : entry->words + firing->key_size;
  for (unsigned i = 0; i < probe->word_count; ++i) {
    const struct CulpritWord* word = probe_words(probe) + i;
    frame->words[word->index] = (frame->words[word->index] & word->keep) | bits[i];
  }
  if ((from != &outside_automaton || probe->loop_distance != 0) && may_cache(probe)) {
    automaton_enter(frame, probe, from, choice, firing->outcome, entry->count);
  }
}

static struct CulpritState* leave(struct Frame* frame, const struct CulpritProbe* probe) {
  return frame->state == &outside_automaton ? &outside_automaton : automaton_leave(frame, probe);
}

void visit_run(const struct CulpritProbe* probe, struct Frame* frame, uint64_t left, uint64_t right,
               uint32_t outcome, unsigned operand_count) {
  if (!begin_visit()) return;
  struct CulpritState* from = leave(frame, probe);
  const unsigned size = probe->word_count;
  uint64_t key[size + 1];
#pragma clang loop vectorize(disable) unroll(disable)
  for (unsigned i = 0; i < size; ++i) {
    key[i] = frame->words[probe_words(probe)[i].index] & probe_words(probe)[i].read;
  }
  const struct Firing firing = {probe, access_none,   outcome,       size,  key,
                                frame, operand_count, {left, right}, CALLER};
  step(&firing, frame, from, outcome);
  end_visit(probe);
}

void visit_tracked_read(const struct CulpritProbe* probe, struct Frame* frame, uint32_t writer) {
  if (!begin_visit()) return;
  const uint64_t key = writer;
  const struct Firing firing = {
      .probe = probe, .access = access_read, .key_size = 1, .key = &key, .caller = CALLER};
  step(&firing, frame, leave(frame, probe), writer);
  end_visit(probe);
}

/* Returns the entry's bits. Only a run is counted; of an access, it is enough that it happened. */
static inline __attribute__((always_inline)) uint64_t visit_lone(struct CulpritLoneProbe* lone,
                                                                 enum Access access, uint64_t key,
                                                                 const void* caller) {
  if (!begin_visit()) return 0;
  const struct Firing firing = {.probe = &lone->probe,
                                .access = access,
                                .key_size = access == access_read,
                                .key = &key,
                                .caller = caller};
  const struct Entry* entry = find(&firing);
  if (entry != NULL) {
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
