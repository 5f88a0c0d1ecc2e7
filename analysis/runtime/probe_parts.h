/* Finds the parts that follow a probe, and the parts of a frame (probe_format.h). */
#ifndef CULPRIT_RUNTIME_PROBE_PARTS_H
#define CULPRIT_RUNTIME_PROBE_PARTS_H

#include <stdbool.h>
#include <stddef.h>

#include "analysis/runtime/probe_format.h"

struct Frame {
  struct CulpritState* state;
  uint64_t words[]; /* The fields, which are only up to date outside the automaton; the values. */
};

static inline bool has_automaton(const struct CulpritProbe* probe) {
  return probe->frame_words <= culprit_most_state_words;
}

static inline struct CulpritRoot* probe_root(const struct CulpritProbe* probe) {
  return (struct CulpritRoot*)((char*)probe - probe->root_distance);
}

static inline const uint64_t* probe_loop_bits(const struct CulpritProbe* probe) {
  return probe->loop_distance != 0 ? (const uint64_t*)((char*)probe - probe->loop_distance) : NULL;
}

static inline const struct CulpritWord* probe_words(const struct CulpritProbe* probe) {
  return (const struct CulpritWord*)(probe + 1);
}

static inline const struct CulpritMove* probe_moves(const struct CulpritProbe* probe) {
  return (const struct CulpritMove*)(probe_words(probe) + probe->word_count);
}

static inline const uint64_t* probe_live_bits(const struct CulpritProbe* probe) {
  return (const uint64_t*)(probe_moves(probe) + probe->move_count);
}

static inline const uint8_t* probe_value_sizes(const struct CulpritProbe* probe) {
  return (const uint8_t*)(probe_live_bits(probe) + (has_automaton(probe) ? probe->frame_words : 0));
}

#endif
