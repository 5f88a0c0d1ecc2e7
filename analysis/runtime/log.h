/* Appends records to the process's log, from any thread or forked child, without a lock. */
#ifndef CULPRIT_RUNTIME_LOG_H
#define CULPRIT_RUNTIME_LOG_H

#include <stddef.h>

#include "analysis/runtime/log_format.h"

#define CULPRIT_HIDDEN __attribute__((visibility("hidden")))
#define CULPRIT_EXPORT __attribute__((visibility("default")))

/* Opens the log on first use. Without $CULPRIT_TRACES it is plain memory that nobody reads. */
struct CulpritLogHeader* log_header(void);

/* Zeroed space for a record, or null if there is no more. */
void* log_reserve(size_t bytes);
void log_commit(struct CulpritRecord* record, enum CulpritRecordKind kind);

/* As log_reserve, with the strings after `bytes`, each ended by a zero. */
void* log_reserve_with_strings(size_t bytes, const char* const* strings, unsigned count);

/* Flushes the standard streams first, if their size is being watched. */
struct CulpritMoment log_moment(void);

/* Memory that costs nothing until it is touched, or null. */
void* reserve_memory(size_t bytes);

#endif
