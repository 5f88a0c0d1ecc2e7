/* The data with which the plugin describes a function's probes to the runtime.

   A function has one CulpritRoot, followed by the bits that its loops use and by its probes. Each
   call of it has a frame of words: a pointer to a CulpritState, then the function's fields, then
   the values that it has saved. */
#ifndef CULPRIT_RUNTIME_PROBE_FORMAT_H
#define CULPRIT_RUNTIME_PROBE_FORMAT_H

#include <stdint.h>

enum {
  culprit_most_probe_values = 12,
  /* A function with more words of fields than this has no automaton. */
  culprit_most_state_words = 16,
  culprit_transitions = 4
};

struct CulpritState;

struct CulpritTransition {
  uint64_t check; /* Stands for a probe, its outcome, a thread and a segment together. */
  uint64_t* count;
  struct CulpritState* next;
};

/* A state of the function's automaton (automaton.h). Its fields' words follow it. */
struct CulpritState {
  struct CulpritTransition transitions[culprit_transitions];
  /* For a state of one loop, the bits that the loop uses. The frame keeps the others. */
  const uint64_t* loop_bits;
};

/* The state in which each call starts. Its fields are all zero, and are left out. */
struct CulpritRoot {
  struct CulpritState state;
  uint16_t state_count;
  uint16_t loop_state_count;
  uint32_t misses; /* How often its probes have had to search the table. */
};

/* Followed by its words; its moves; for each word of the frame, the bits that a later probe may
   read, if the function has an automaton; and the size in bytes of each saved value, or 0 for a
   pointer, of which only whether it is null is kept. */
struct CulpritProbe {
  uint64_t tag; /* culprit_probe_tag of the next two. */
  uint64_t function;
  uint32_t index;
  uint32_t root_distance; /* In bytes, backwards. */
  uint32_t frame_words;   /* How many words the function's fields take. */
  uint16_t word_count;
  uint16_t move_count;
  uint32_t value_count;
  uint32_t loop_distance; /* Backwards to the bits that its innermost loop uses; 0 if in none. */
};

/* A probe that needs no frame remembers what it last saw instead. */
struct CulpritLoneProbe {
  uint64_t checks[2];
  uint64_t* count;
  uint64_t cell; /* For a write, its shadow cell without the byte. */
  struct CulpritProbe probe;
};

/* What a probe does with one word of the fields. */
struct CulpritWord {
  uint64_t read; /* The bits that are part of the key. */
  uint64_t keep; /* The bits that stay as they are. */
  uint64_t set;  /* Constant new bits. */
  uint64_t index;
};

enum CulpritMoveKind {
  culprit_move_copy,    /* The bits at `from_word` and `from_shift` in the key. */
  culprit_move_outcome, /* The outcome plus one. */
  culprit_move_writer   /* `definition`, if the memory was written by the probe `writer`. */
};

/* New bits that depend on the key. Words are counted among the probe's own. */
struct CulpritMove {
  uint8_t kind;
  uint8_t width;
  uint8_t to_shift;
  uint8_t from_shift;
  uint16_t to_word;
  uint16_t from_word;
  uint32_t definition;
  uint32_t writer;
};

/* Never zero. The multiplier scatters one function's probes over the hash table. */
static inline uint64_t culprit_probe_tag(uint64_t function, uint32_t index) {
  return (function + (index * UINT64_C(0x9e3779b97f4a7c15))) | (UINT64_C(1) << 63);
}

#endif
