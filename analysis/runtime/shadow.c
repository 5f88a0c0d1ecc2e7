#include "analysis/runtime/shadow.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analysis/runtime/log.h"

/* Until memory is mapped every address has the first cell. */
static uint32_t no_cells[shadow_longest_write];
struct Shadow shadow = {no_cells, 0};

static size_t mapped_bytes(uintptr_t mask) {
  return (mask + 1 + shadow_longest_write) * sizeof(uint32_t);
}

void shadow_open(void) {
  for (uintptr_t mask = ((uintptr_t)1 << 40) - 1; mask >> 20 != 0; mask >>= 4) {
    uint32_t* cells = reserve_memory(mapped_bytes(mask));
    if (cells == NULL) continue;
    madvise(cells, mapped_bytes(mask), MADV_DONTDUMP);
    /* Each test starts on fresh pages, and would pay for zeroing huge ones. */
    madvise(cells, mapped_bytes(mask), MADV_NOHUGEPAGE);
    shadow.cells = cells;
    __atomic_store_n(&shadow.mask, mask, __ATOMIC_RELEASE);
    return;
  }
}

void shadow_clear_all(void) {
  if (shadow.mask != 0) madvise(shadow.cells, mapped_bytes(shadow.mask), MADV_DONTNEED);
}

static size_t cells_before_end(const void* address, size_t size) {
  const size_t room = shadow.mask + 1 - ((uintptr_t)address & shadow.mask);
  return size < room ? size : room;
}

void shadow_clear(const void* address, size_t size) {
  char* start = (char*)shadow_cell(address);
  size_t bytes = cells_before_end(address, size) * sizeof(uint32_t);
  if (size > 16 * shadow_longest_write) {
    /* Writing zeros would make real the pages that nothing has touched. */
    const size_t page = getpagesize();
    const size_t head = -(uintptr_t)start % page;
    if (bytes >= head + page) {
      const size_t whole = (bytes - head) / page * page;
      memset(start, 0, head);
      madvise(start + head, whole, MADV_DONTNEED);
      start += head + whole;
      bytes -= head + whole;
    }
  }
  memset(start, 0, bytes);
}

void shadow_copy(const void* to, const void* from, size_t size) {
  uint32_t* target = shadow_cell(to);
  const uint32_t* source = shadow_cell(from);
  size = cells_before_end(to, cells_before_end(from, size));
  for (size_t i = 0; i < size; ++i) {
    if (source[i] != 0) target[i] = source[i];
  }
}
