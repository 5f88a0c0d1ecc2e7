/* Stands in front of the allocator, so that reused memory does not name its former writers. */
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdlib.h>

#include "analysis/runtime/log.h"
#include "analysis/runtime/shadow.h"

static void (*next_free)(void*);
static void* (*next_realloc)(void*, size_t);

/* Returns false when called from within dlsym, which may free. */
static bool find_allocator(void) {
  static _Thread_local bool looking;
  if (next_free != NULL) return true;
  if (looking) return false;
  looking = true;
  next_realloc = (void* (*)(void*, size_t))dlsym(RTLD_NEXT, "realloc");
  __atomic_store_n(&next_free, (void (*)(void*))dlsym(RTLD_NEXT, "free"), __ATOMIC_RELEASE);
  looking = false;
  return true;
}

CULPRIT_EXPORT void free(void* block) {
  if (block == NULL || !find_allocator()) return;
  if (shadow.mask != 0) shadow_clear(block, malloc_usable_size(block));
  next_free(block);
}

CULPRIT_EXPORT void* realloc(void* block, size_t size) {
  if (!find_allocator()) {
    errno = ENOMEM;
    return NULL;
  }
  if (block == NULL || shadow.mask == 0) return next_realloc(block, size);
  const size_t old_size = malloc_usable_size(block);
  void* moved = next_realloc(block, size);
  if (moved != NULL && moved != block) {
    shadow_copy(moved, block, old_size < size ? old_size : size);
    shadow_clear(block, old_size);
  }
  return moved;
}
