#include "analysis/runtime/automaton.h"

#include <string.h>

#include "analysis/runtime/table.h"

enum {
  most_states_per_function = 4096,
  most_states = 1 << 18,
  free_states = 1 << 14,
  states_per_grant = 256
};

_Thread_local uint64_t thread_stamp = foreign_stamp;
uint64_t* owners_last;
struct CulpritState outside_automaton;

static uint64_t* owners_stamp;
static uint64_t state_count;
/* Held while `owners_stamp` is written through, since it points into a thread that may end. */
static bool stamp_lock;

static void lock_stamp(void) {
  while (__atomic_test_and_set(&stamp_lock, __ATOMIC_ACQUIRE)) {
  }
}

static void unlock_stamp(void) { __atomic_clear(&stamp_lock, __ATOMIC_RELEASE); }

static uint64_t new_stamp(void) {
  static uint64_t stamps;
  return __atomic_add_fetch(&stamps, 1, __ATOMIC_RELAXED) * UINT64_C(0x9e3779b97f4a7c15);
}

void automaton_offer(uint64_t* last) {
  lock_stamp();
  if (owners_stamp == NULL) {
    owners_stamp = &thread_stamp;
    owners_last = last;
    thread_stamp = new_stamp();
  }
  unlock_stamp();
}

void automaton_release(void) {
  if (thread_stamp == foreign_stamp) return;
  lock_stamp();
  owners_stamp = NULL;
  thread_stamp = foreign_stamp;
  unlock_stamp();
}

void automaton_after_fork(void) {
  owners_stamp = NULL;
  thread_stamp = foreign_stamp;
  unlock_stamp();
}

void automaton_start_segment(void) {
  lock_stamp();
  if (owners_stamp != NULL) __atomic_store_n(owners_stamp, new_stamp(), __ATOMIC_RELAXED);
  unlock_stamp();
}

static uint64_t* state_words(struct CulpritState* state) { return (uint64_t*)(state + 1); }

struct CulpritState* automaton_leave(struct Frame* frame, const struct CulpritProbe* probe) {
  struct CulpritState* state = frame->state;
  const unsigned size = probe->frame_words;
  if (state == &probe_root(probe)->state) {
    memset(frame->words, 0, size * sizeof(uint64_t));
  } else if (state->loop_bits == NULL) {
    memcpy(frame->words, state_words(state), size * sizeof(uint64_t));
  } else {
    for (unsigned i = 0; i < size; ++i) {
      frame->words[i] = (frame->words[i] & ~state->loop_bits[i]) | state_words(state)[i];
    }
  }
  frame->state = &outside_automaton;
  return state;
}

/* A state that is out of the cache costs as much as a dozen searches, and most of those of a
   briefly run function would never be used again. So in a large program a function earns them by
   missing. */
static bool may_add_state(const struct CulpritRoot* root, unsigned own_count) {
  const unsigned earned = root->misses / misses_per_grant * states_per_grant;
  return own_count < most_states_per_function && state_count < most_states &&
         (state_count < free_states || own_count < earned);
}

/* States are kept in the owner's table, under tags of their own. Bits that
   nothing will read are dropped, or states would multiply with every branch taken earlier. */
static struct CulpritState* find_state(const struct Frame* frame, const struct CulpritProbe* probe,
                                       uint32_t outcome, const uint64_t* loop_bits) {
  struct CulpritRoot* root = probe_root(probe);
  uint16_t* own_count = loop_bits != NULL ? &root->loop_state_count : &root->state_count;
  if (*own_count == 0 && !may_add_state(root, 0)) return NULL;
  const unsigned size = probe->frame_words;
  uint64_t words[culprit_most_state_words];
  for (unsigned i = 0; i < size; ++i) {
    words[i] =
        frame->words[i] & probe_live_bits(probe)[i] & (loop_bits ? loop_bits[i] : UINT64_MAX);
  }
  /* By address, since a state points into one copy of its function's data. */
  const uint64_t tag =
      culprit_probe_tag(probe->function + (uintptr_t)probe + (loop_bits != NULL), outcome);
  struct Entry* entry = table_find(tag, words, size);
  if (entry->tag != 0) return (struct CulpritState*)entry->words - 1;

  const size_t state_size = (sizeof(struct CulpritState) / sizeof(uint64_t)) + size;
  if (!may_add_state(root, *own_count) || !table_make_room(state_size)) return NULL;
  ++*own_count;
  ++state_count;
  struct CulpritState* state = (struct CulpritState*)table_take_words(state_size);
  state->loop_bits = loop_bits;
  entry = table_find(tag, words, size);
  entry->words = memcpy(state_words(state), words, size * sizeof(uint64_t));
  table_claim(entry, tag, words, size);
  return state;
}

void automaton_enter(struct Frame* frame, const struct CulpritProbe* probe,
                     struct CulpritState* from, uint64_t choice, uint32_t outcome,
                     uint64_t* count) {
  if (!has_automaton(probe)) return;
  const struct CulpritRoot* root = probe_root(probe);
  const bool is_whole = from == &outside_automaton
                            ? is_grant_due(probe) && may_add_state(root, root->state_count)
                            : from->loop_bits == NULL;
  const uint64_t* loop_bits = is_whole ? NULL : probe_loop_bits(probe);
  if (!is_whole && loop_bits == NULL) return;
  struct CulpritState* next = find_state(frame, probe, outcome, loop_bits);
  if (next == NULL) return;
  frame->state = next;
  /* The way into a loop depends on bits that its states do not have. */
  if (from == &outside_automaton || from->loop_bits != loop_bits) return;
  struct CulpritTransition* transition = transition_for(from, choice);
  transition->check = 0;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  transition->count = count;
  transition->next = next;
  __atomic_store_n(&transition->check, check_for(probe, choice), __ATOMIC_RELEASE);
}
