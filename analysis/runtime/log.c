#include "analysis/runtime/log.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
  first_size = 32 << 10,
  largest_growth = 8 << 20,
  longest_string = 16 << 10,
  most_arguments = 1024
};

static struct CulpritLogHeader* header;
static size_t capacity = (size_t)1 << 35;
static char path[PATH_MAX];
static char output_path[PATH_MAX];

void* reserve_memory(size_t bytes) {
  void* memory =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return memory == MAP_FAILED ? NULL : memory;
}

static struct CulpritMoment moment(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  struct stat output;
  const bool watched = output_path[0] != '\0' && stat(output_path, &output) == 0;
  return (struct CulpritMoment){(now.tv_sec * UINT64_C(1000000000)) + now.tv_nsec,
                                watched ? output.st_size : 0};
}

struct CulpritMoment log_moment(void) {
  if (output_path[0] != '\0') {
    fflush(stdout);
    fflush(stderr);
  }
  return moment();
}

/* Takes less address space under a limit on it, or under a sanitizer that has claimed most. */
static struct CulpritLogHeader* map_log(int flags, int file) {
  for (; capacity >= largest_growth; capacity /= 8) {
    void* memory = mmap(NULL, capacity, PROT_READ | PROT_WRITE, flags | MAP_NORESERVE, file, 0);
    if (memory == MAP_FAILED) continue;
    madvise(memory, capacity, MADV_DONTDUMP);
    return memory;
  }
  return NULL;
}

static int create_file(const char* folder) {
  char spare[PATH_MAX];
  snprintf(spare, sizeof spare, "%s/" CULPRIT_SPARE_LOG, folder);
  snprintf(path, sizeof path, "%s/%d-XXXXXX.log", folder, (int)getpid());
  return rename(spare, path) == 0 ? open(path, O_RDWR | O_CLOEXEC)
                                  : mkostemps(path, sizeof ".log" - 1, O_CLOEXEC);
}

/* Space is claimed before it is written, since a full disk would otherwise raise SIGBUS. */
static struct CulpritLogHeader* map_file(const char* folder) {
  const int file = create_file(folder);
  if (file < 0) return NULL;
  const off_t spare_size = lseek(file, 0, SEEK_END);
  const bool has_room = spare_size >= first_size || posix_fallocate(file, 0, first_size) == 0;
  struct CulpritLogHeader* mapped = has_room ? map_log(MAP_SHARED, file) : NULL;
  close(file);
  if (mapped != NULL) mapped->allocated = spare_size > first_size ? spare_size : first_size;
  return mapped;
}

static void open_log(void) {
  const char* folder = getenv("CULPRIT_TRACES");
  const char* output = getenv("CULPRIT_OUTPUT");
  if (output != NULL) snprintf(output_path, sizeof output_path, "%s", output);
  struct CulpritLogHeader* opened = folder != NULL ? map_file(folder) : NULL;
  if (opened == NULL) {
    opened = map_log(MAP_PRIVATE | MAP_ANONYMOUS, -1);
    static struct CulpritLogHeader without_memory;
    if (opened == NULL) {
      opened = &without_memory;
      capacity = 0;
    }
    opened->allocated = capacity;
  }
  opened->base = (uintptr_t)opened;
  opened->start = moment();
  opened->pid = getpid();
  opened->parent_pid = getppid();
  opened->segment_start = opened->base;
  opened->used = sizeof *opened;
  opened->magic = CULPRIT_LOG_MAGIC;
  __atomic_store_n(&header, opened, __ATOMIC_RELEASE);
}

struct CulpritLogHeader* log_header(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (__atomic_load_n(&header, __ATOMIC_ACQUIRE) == NULL) pthread_once(&once, open_log);
  return header;
}

/* Opens the file anew, since tests may close every descriptor. Racing callers do no harm. */
static bool grow(uint64_t needed) {
  const uint64_t old_size = __atomic_load_n(&header->allocated, __ATOMIC_ACQUIRE);
  if (needed <= old_size) return true;
  uint64_t size = needed + (needed < largest_growth ? needed : largest_growth);
  if (size > capacity) size = capacity;
  if (needed > size || header->incomplete) return false;
  int cancel_state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  const int file = open(path, O_RDWR | O_CLOEXEC);
  int failure = file < 0 ? ENOENT : EINTR;
  while (failure == EINTR) failure = posix_fallocate(file, old_size, size - old_size);
  if (file >= 0) close(file);
  pthread_setcancelstate(cancel_state, NULL);
  if (failure == 0) __atomic_fetch_max(&header->allocated, size, __ATOMIC_RELEASE);
  return failure == 0;
}

void* log_reserve(size_t bytes) {
  const size_t words = (bytes + 7) / 8;
  const uint64_t start = __atomic_fetch_add(&log_header()->used, words * 8, __ATOMIC_RELAXED);
  if (!grow(start + (words * 8))) {
    header->incomplete = 1;
    return NULL;
  }
  struct CulpritRecord* record = (struct CulpritRecord*)((char*)header + start);
  record->size_and_kind = words << 8;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  return record;
}

void log_commit(struct CulpritRecord* record, enum CulpritRecordKind kind) {
  __atomic_store_n(&record->size_and_kind, record->size_and_kind | kind, __ATOMIC_RELEASE);
}

static size_t kept_length(const char* text) {
  return text == NULL ? 0 : strnlen(text, longest_string);
}

void* log_reserve_with_strings(size_t bytes, const char* const* strings, unsigned count) {
  size_t total = bytes;
  for (unsigned i = 0; i < count; ++i) total += kept_length(strings[i]) + 1;
  struct CulpritRecord* record = log_reserve(total);
  if (record == NULL) return NULL;
  record->number = count;
  char* next = (char*)record + bytes;
  for (unsigned i = 0; i < count; ++i) {
    const size_t length = kept_length(strings[i]);
    if (length > 0) memcpy(next, strings[i], length);
    next += length + 1;
  }
  return record;
}

static void note_exit(int status, void* unused) {
  (void)unused;
  if (header->pid == (uint32_t)getpid()) header->exit_status_plus_one = (status & 0xff) + 1;
}

/* The C library passes a constructor the arguments of main. */
__attribute__((constructor)) static void note_process(int argument_count, char** arguments) {
  const int saved_errno = errno;
  char folder[PATH_MAX];
  const char* strings[most_arguments + 1] = {getcwd(folder, sizeof folder)};
  unsigned count = 1;
  for (int i = 0; i < argument_count && i < most_arguments; ++i) strings[count++] = arguments[i];
  struct CulpritRecord* record = log_reserve_with_strings(sizeof *record, strings, count);
  if (record != NULL) log_commit(record, culprit_record_process);
  on_exit(note_exit, NULL);
  errno = saved_errno;
}
