/* The file that each traced process maps: a header, then records in order of allocation.

   A record's size is written first and its kind last, so a process may die at any instruction.
   Sizes are in 8-byte words, and numbers in the machine's byte order. */
#ifndef CULPRIT_RUNTIME_LOG_FORMAT_H
#define CULPRIT_RUNTIME_LOG_FORMAT_H

#include <stdint.h>

#define CULPRIT_LOG_MAGIC UINT64_C(0x31474f4c504c5543) /* "CULPLOG1" */

/* A file of zeros that may lie among the logs. The first process to rename it has it as its log. */
#define CULPRIT_SPARE_LOG ".spare"

struct CulpritMoment {
  uint64_t nanoseconds;
  uint64_t output_size;
};

struct CulpritLogHeader {
  uint64_t magic;
  uint64_t base; /* The address of the mapping. Other addresses in the file point into it. */
  struct CulpritMoment start;
  uint32_t pid;
  uint32_t parent_pid;
  uint32_t exit_status_plus_one;
  uint32_t incomplete;
  uint64_t segment_start; /* An address. Counts below it belong to earlier segments. */
  uint64_t unused;
  /* What changes often is on a cache line of its own. */
  uint64_t used;      /* In bytes, with the header. */
  uint64_t allocated; /* The bytes that the disk has promised. */
  uint32_t observation_count;
  uint32_t padding[11];
};

enum CulpritRecordKind {
  culprit_record_unfinished,
  culprit_record_process,     /* The folder and the arguments, as strings. */
  culprit_record_binary,      /* A path. */
  culprit_record_thread,      /* CulpritThreadRecord */
  culprit_record_observation, /* CulpritObservationRecord */
  culprit_record_read,        /* The same, with the writer's observation as its key. */
  culprit_record_visit,       /* CulpritVisitRecord */
  culprit_record_mark,        /* CulpritMarkRecord */
  culprit_record_event        /* CulpritEventRecord */
};

struct CulpritRecord {
  uint32_t size_and_kind; /* size << 8 | kind */
  uint32_t number;        /* An observation's number, from 1; or a count of strings. */
};

struct CulpritThreadRecord {
  struct CulpritRecord record;
  uint64_t before[7]; /* Every probe writes `last`, so no other thread may share its cache line. */
  uint64_t last;      /* The address of the count that it raised last; 0 once it has ended. */
  uint64_t after[7];
};

/* Followed by the key. Written once for each thread that makes the observation. */
struct CulpritObservationRecord {
  struct CulpritRecord record;
  uint64_t function;
  uint32_t probe;
  uint32_t outcome;
  uint64_t caller; /* Where in the code the probe is, which gives meaning to stack frames. */
};

/* Followed by the values. Written once for each segment in which a thread makes the observation. */
struct CulpritVisitRecord {
  struct CulpritRecord record;
  uint64_t count;
};

/* Followed by the name, the file and the text, as strings. */
struct CulpritMarkRecord {
  struct CulpritRecord record;
  uint32_t kind;
  uint32_t pid;
  int64_t number;
  uint64_t last; /* As in the marking thread's record. */
  struct CulpritMoment moment;
};

enum CulpritEvent { culprit_event_failure, culprit_event_crash, culprit_event_throw };

struct CulpritFrameRecord {
  uint64_t address;
  uint64_t function_start;
};

/* Its number is a CulpritEvent. Followed by its frames, innermost first. */
struct CulpritEventRecord {
  struct CulpritRecord record;
  uint64_t last; /* As in the thread's record. */
};

/* Marks around the initialiser of a function's static variable. Their number is its FunctionId. */
enum { culprit_mark_static_begin = 1000, culprit_mark_static_end };

#endif
