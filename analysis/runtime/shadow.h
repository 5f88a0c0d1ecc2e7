/* Shadow memory: which probe last wrote each byte.

   A cell holds the writer's observation above the byte that it wrote. Code without probes leaves
   cells as they were, and a byte that no longer matches gives that away. */
#ifndef CULPRIT_RUNTIME_SHADOW_H
#define CULPRIT_RUNTIME_SHADOW_H

#include <stddef.h>
#include <stdint.h>

#include "analysis/runtime/log.h"

enum { shadow_most_writers = 1 << 24, shadow_longest_write = 4096 };

struct Shadow {
  uint32_t* cells;
  uintptr_t mask; /* Addresses wrap around; the range is wide enough for that to be harmless. */
};

extern CULPRIT_HIDDEN struct Shadow shadow;

void shadow_open(void);
void shadow_clear_all(void);
void shadow_clear(const void* address, size_t size);
void shadow_copy(const void* to, const void* from, size_t size);

static inline uint32_t* shadow_cell(const void* address) {
  return shadow.cells + ((uintptr_t)address & shadow.mask);
}

/* Returns 0 if the writer is unknown. */
static inline uint32_t shadow_writer(const unsigned char* address) {
  const uint32_t cell = *shadow_cell(address);
  return cell != 0 && (unsigned char)cell == *address ? cell >> 8 : 0;
}

#endif
