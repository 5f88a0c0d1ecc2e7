/* The constant data with which the plugin describes a probe to the runtime. */
#ifndef CULPRIT_RUNTIME_PROBE_FORMAT_H
#define CULPRIT_RUNTIME_PROBE_FORMAT_H

#include <stdint.h>

/* Followed by its words, its moves and the size in bytes of each of its saved values. */
struct CulpritProbe {
  uint64_t tag; /* culprit_probe_tag of the next two. */
  uint64_t function;
  uint32_t index;
  uint16_t word_count;
  uint16_t move_count;
  /* Flips the top bit of unsigned operands, so that one signed comparison serves all. */
  uint64_t bias;
  uint16_t outcome_mask;
  uint16_t value_count;
  uint32_t first_value; /* The word of the frame at which the saved values start. */
};

/* What a probe does with one word of the calling function's frame. */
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

enum {
  culprit_most_probe_values = 12,
  /* Probes of up to this many words have entry points of their own. */
  culprit_most_unrolled_words = 3
};

/* Never zero. The multiplier scatters one function's probes over the hash table. */
static inline uint64_t culprit_probe_tag(uint64_t function, uint32_t index) {
  return (function + (index * UINT64_C(0x9e3779b97f4a7c15))) | (UINT64_C(1) << 63);
}

#endif
