/* This process's side of the board: what the runner wants run, and how far it has come. */
#pragma once

#include <stdbool.h>

#include "analysis/runtime/board.h"

/* Null if no runner watches, or if this process is part of another's test case. */
struct CulpritBoard* plan_board(void);

bool plan_has(enum CulpritPlanLine kind);
bool plan_matches(enum CulpritPlanLine kind, const char* name);

/* `can_spare` says that leaving the test out does not disturb the harness. */
bool plan_wants(const char* name, bool can_spare);

void plan_note_case(const char* name);
void plan_note_case_end(void);
