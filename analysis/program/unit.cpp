#include "analysis/program/unit.h"
