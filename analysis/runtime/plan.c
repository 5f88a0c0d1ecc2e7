#include "analysis/runtime/plan.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/runtime/marks.h"

enum { longest_line = 4096, in_case = 'c' };

static struct CulpritBoard* board;
static char* ancestor;

struct CulpritBoard* plan_board(void) { return board; }

static const char* next_line(const char* line) { return strchr(line, '\n') + 1; }

static int compare_line(const char* line, enum CulpritPlanLine kind, const char* text) {
  if (line[0] != (char)kind) return line[0] - (char)kind;
  const size_t length = strcspn(++line, "\n");
  const int order = strncmp(line, text, length);
  return order != 0 ? order : -(text[length] != '\0');
}

/* The first line that does not sort before the one given, or else the null. */
static const char* find_line(enum CulpritPlanLine kind, const char* text) {
  if (board == NULL) return "";
  const char* low = (const char*)(board + 1) + 1;
  for (const char* high = low + board->plan_size - 1; low < high;) {
    const char* line = low + ((high - low) / 2);
    while (line[-1] != '\n') --line;
    if (compare_line(line, kind, text) < 0) {
      low = next_line(line);
    } else {
      high = line;
    }
  }
  return low;
}

bool plan_has(enum CulpritPlanLine kind) { return *find_line(kind, "") == (char)kind; }

static bool plan_lists(enum CulpritPlanLine kind, const char* name) {
  return compare_line(find_line(kind, name), kind, name) == 0;
}

bool plan_matches(enum CulpritPlanLine kind, const char* name) {
  for (const char* line = find_line(kind, ""); *line == (char)kind; line = next_line(line)) {
    char pattern[longest_line];
    snprintf(pattern, sizeof pattern, "%.*s", (int)strcspn(line + 1, "\n"), line + 1);
    if (fnmatch(pattern, name, 0) == 0) return true;
  }
  return false;
}

/* Tests are asked about in the order in which they run. */
static bool is_past_the_last(const char* name) {
  static unsigned met;
  static unsigned listed;
  if (plan_lists(culprit_plan_last, name)) {
    ++met;
    return false;
  }
  if (met > 0 && listed == 0) {
    const char* line = find_line(culprit_plan_last, "");
    for (; *line == culprit_plan_last; line = next_line(line)) ++listed;
  }
  return met > 0 && met >= listed;
}

bool plan_wants(const char* name, bool can_spare) {
  const bool is_past = is_past_the_last(name);
  if (plan_lists(culprit_plan_never, name) || plan_matches(culprit_plan_exclude, name)) {
    return false;
  }
  if (!can_spare) return true;
  if (is_past || plan_lists(culprit_plan_spare, name)) return false;
  return (!plan_has(culprit_plan_only) || plan_lists(culprit_plan_only, name)) &&
         (!plan_has(culprit_plan_filter) || plan_matches(culprit_plan_filter, name));
}

static void take_step(const char* name) {
  snprintf(board->name, sizeof board->name, "%s", name);
  __atomic_store_n(&board->pid, getpid(), __ATOMIC_RELAXED);
  __atomic_fetch_add(&board->steps, 1, __ATOMIC_RELEASE);
}

void plan_note_case(const char* name) {
  if (board == NULL) return;
  take_step(name);
  __atomic_fetch_add(&board->begun, 1, __ATOMIC_RELAXED);
  ancestor[0] = in_case;
}

void plan_note_case_end(void) {
  if (board != NULL) ancestor[0] = CULPRIT_NO_ANCESTOR[0];
}

static struct CulpritBoard* map_board(const char* path) {
  const int file = open(path, O_RDWR | O_CLOEXEC);
  if (file < 0) return NULL;
  struct stat status;
  void* mapped = fstat(file, &status) == 0 && status.st_size > (off_t)sizeof *board
                     ? mmap(NULL, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                     : MAP_FAILED;
  close(file);
  return mapped != MAP_FAILED ? mapped : NULL;
}

/* The parent's arguments and the input tell apart cases that a script starts with equal arguments.
 */
static void mark_process(void) {
  char text[longest_line];
  snprintf(text, sizeof text, "/proc/%d/cmdline", (int)getppid());
  const int file = open(text, O_RDONLY | O_CLOEXEC);
  ssize_t size = file >= 0 ? read(file, text, sizeof text - 1) : 0;
  if (file >= 0) close(file);
  if (size < 0) size = 0;
  text[size] = '\0';
  for (ssize_t i = 0; i < size; ++i) {
    if (text[i] == '\0') text[i] = '\n';
  }
  char input[longest_line] = "";
  if (readlink("/proc/self/fd/0", input, sizeof input - 1) < 0) input[0] = '\0';
  __culprit_mark(culprit_mark_process, NULL, input, strtol(ancestor + 1, NULL, 10), text);
}

__attribute__((constructor)) static void join_board(void) {
  const char* path = getenv("CULPRIT_BOARD");
  ancestor = getenv("CULPRIT_ANCESTOR");
  if (path == NULL || ancestor == NULL || strlen(ancestor) != strlen(CULPRIT_NO_ANCESTOR)) return;
  const int saved_errno = errno;
  mark_process();
  snprintf(ancestor + 1, strlen(CULPRIT_NO_ANCESTOR), "%010u", (unsigned)getpid());
  if (ancestor[0] != in_case) board = map_board(path);
  if (board != NULL) take_step("");
  errno = saved_errno;
}
