/* Logs an observation the first time that a thread makes it in a segment. */
#ifndef CULPRIT_RUNTIME_OBSERVE_H
#define CULPRIT_RUNTIME_OBSERVE_H

#include "analysis/runtime/probe_parts.h"
#include "analysis/runtime/table.h"

enum Access { access_none, access_read, access_write };

struct Firing {
  const struct CulpritProbe* probe;
  enum Access access;
  uint32_t outcome;
  unsigned key_size;
  const uint64_t* key;
  const struct Frame* frame; /* Where its saved values are, if it has any. */
  unsigned operand_count;
  uint64_t operands[2];
  const void* caller;
};

/* Returns its entry, with a count in this segment, or null if the log or the memory is full. */
const struct Entry* observe(const struct Firing* firing);

#endif
