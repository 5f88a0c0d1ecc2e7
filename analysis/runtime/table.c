#include "analysis/runtime/table.h"

#include <pthread.h>
#include <sys/mman.h>

#include "analysis/runtime/automaton.h"
#include "analysis/runtime/shadow.h"

enum {
  first_entries = 1024,
  large_entries = 1 << 15,
  most_entries = 1 << 24,
  spare_block_words = 1 << 17
};

static uint64_t unread_last;
static union {
  struct Table table;
  char with_one_entry[sizeof(struct Table) + sizeof(struct Entry)];
} empty = {.table = {.last = &unread_last}};

_Thread_local struct Table* thread_table = &empty.table;

/* New threads take over the tables of ended ones, so the log does not grow with their number. */
static struct Table* idle_tables;
static pthread_mutex_t idle_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t thread_end;

static void retire(void* unused) {
  (void)unused;
  struct Table* table = thread_table;
  thread_table = &empty.table;
  if (table == &empty.table) return;
  automaton_release();
  *table->last = 0;
  pthread_mutex_lock(&idle_mutex);
  table->next_idle = idle_tables;
  idle_tables = table;
  pthread_mutex_unlock(&idle_mutex);
}

/* The child shares the log, so it must not raise the counts that its parent raises. */
static void leave_parents_tables(void) {
  thread_table = &empty.table;
  automaton_after_fork();
  idle_tables = NULL;
  pthread_mutex_init(&idle_mutex, NULL);
}

static void set_up(void) {
  shadow_open();
  pthread_key_create(&thread_end, retire);
  pthread_atfork(NULL, NULL, leave_parents_tables);
}

static size_t table_bytes(uint64_t entries) {
  return sizeof(struct Table) + (entries * sizeof(struct Entry));
}

static struct Table* new_table(void) {
  struct CulpritThreadRecord* record = log_reserve(sizeof *record);
  struct Table* table = record != NULL ? reserve_memory(table_bytes(first_entries)) : NULL;
  if (table == NULL) return NULL;
  log_commit(&record->record, culprit_record_thread);
  table->mask = first_entries - 1;
  table->last = &record->last;
  table->segment_start = &log_header()->segment_start;
  return table;
}

static struct Table* first_table(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, set_up);
  pthread_setspecific(thread_end, &once);
  pthread_mutex_lock(&idle_mutex);
  struct Table* table = idle_tables;
  if (table != NULL) idle_tables = table->next_idle;
  pthread_mutex_unlock(&idle_mutex);
  if (table == NULL) table = new_table();
  if (table != NULL) automaton_offer(table->last);
  return table;
}

static struct Table* larger_table(const struct Table* old) {
  const uint64_t entries = (old->mask + 1) * (old->mask < large_entries ? 4 : 2);
  struct Table* table = entries <= most_entries ? reserve_memory(table_bytes(entries)) : NULL;
  if (table == NULL) return NULL;
  *table = *old;
  table->mask = entries - 1;
  for (const struct Entry* entry = old->entries; entry <= old->entries + old->mask; ++entry) {
    if (entry->tag == 0) continue;
    uint64_t at = table_home(table, entry->tag, entry->digest);
    while (table->entries[at].tag != 0) at = (at + 1) & table->mask;
    table->entries[at] = *entry;
  }
  return table;
}

/* Collisions cost a mispredicted branch each, so tables are sparse until memory costs more. */
static bool is_crowded(const struct Table* table) {
  return table->size * (table->mask < large_entries ? 3 : 2) > table->mask;
}

bool table_make_room(size_t words) {
  struct Table* table = thread_table;
  if (table == &empty.table) table = first_table();
  struct Table* old = table != NULL && is_crowded(table) ? table : NULL;
  if (old != NULL) table = larger_table(old);
  if (table == NULL) return false;
  thread_table = table;
  if (old != NULL) munmap(old, table_bytes(old->mask + 1));
  if (table->spare_word_count >= words) return true;
  table->spare_words = reserve_memory(spare_block_words * sizeof(uint64_t));
  table->spare_word_count = table->spare_words != NULL ? spare_block_words : 0;
  return table->spare_words != NULL;
}

uint64_t* table_take_words(size_t count) {
  struct Table* table = thread_table;
  table->spare_word_count -= count;
  table->spare_words += count;
  return table->spare_words - count;
}

void table_claim(struct Entry* entry, uint64_t tag, const uint64_t* key, unsigned size) {
  ++thread_table->size;
  entry->digest = digest_of(key, size);
  __atomic_store_n(&entry->tag, tag, __ATOMIC_RELEASE);
}
