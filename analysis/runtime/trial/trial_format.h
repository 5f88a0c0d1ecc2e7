/* The file $CULPRIT_TRIAL, which the sandbox's warden and the processes of one run all map. */
#ifndef CULPRIT_RUNTIME_TRIAL_TRIAL_FORMAT_H
#define CULPRIT_RUNTIME_TRIAL_TRIAL_FORMAT_H

#include <stdint.h>

enum {
  culprit_most_slots = 1 << 16,
  culprit_most_choices = 4,
  culprit_most_trial_events = 1 << 17,
  culprit_most_call_bytes = 1 << 16,
  culprit_most_call_words = 1 << 12,
  /* A process that is to fork for each run has a socket with this number, and $CULPRIT_FORK_AT
     says at which boundary, or 0 for the start of main. It sends a wait status when it is ready and
     after each run, and starts a run for each byte that it gets. */
  culprit_fork_socket = 197
};

struct CulpritChoice {
  uint32_t slot; /* From 1. */
  uint32_t variant;
};

/* A boundary is the start of a case, the end of a case with a listener, or the end of a check.
   Without any of those, it is the start of a script's assertion. */
struct CulpritOrders {
  int64_t fuel; /* The steps that the run may take. */
  struct CulpritChoice choices[culprit_most_choices];
  /* If the first is not 0, only these executions of the chosen slots are changed. */
  uint32_t first_execution;
  uint32_t last_execution;
  uint32_t census_slots; /* If not 0, the executions of the slots below it are counted. */
  uint32_t watched_line; /* Of a check in test code. */
  /* Ends the process when a harness without a listener goes on from a case that has failed. */
  uint32_t stops_after_failure;
  uint32_t counts_assertions;
  uint32_t stop_at; /* If not 0, the boundary at which to end the process. */
};

/* A mark that begins or ends a case, or reports a failure. */
struct CulpritTrialEvent {
  uint64_t test; /* The culprit_text_key of the case's name, or 0 outside any. */
  uint64_t text; /* That of a failure's message. */
  int64_t fuel;  /* What was left. */
  uint32_t kind; /* A CulpritMark. */
  uint32_t number;
  uint32_t boundaries;
  uint32_t has_listener;
};

struct CulpritProgress {
  int64_t fuel;
  uint32_t executions;
  uint32_t boundaries;
  uint32_t assertions; /* Those that the product makes for a script. */
  uint32_t event_count;
  uint32_t watched_line_ran;
  uint32_t stopped;
};

struct CulpritTrial {
  struct CulpritOrders orders;
  struct CulpritProgress progress;
  /* For a process that forks at main: the folder, the input and the arguments, each with a null. */
  uint32_t call_size;
  char call[culprit_most_call_bytes];
  uint32_t census[culprit_most_slots];
  struct CulpritTrialEvent events[culprit_most_trial_events];
};

/* FNV-1a, since the runtime has no library. */
static inline uint64_t culprit_text_key(const char* text) {
  uint64_t key = UINT64_C(0xcbf29ce484222325);
  for (; *text != '\0'; ++text) key = (key ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
  return key;
}

#endif
