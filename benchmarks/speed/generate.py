#!/usr/bin/env python3
"""Writes a C project of any size, with one fault, a Makefile and a culprit.toml.

Modules form groups of ten. A function works on a small table, and may call one in an earlier module
of its group; all of them call `blend`. A test checks one function against what the project computed
before the fault went in.
"""
import argparse
import random
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from plain import Edit

FUNCTIONS_PER_MODULE = 25
LINES_PER_MODULE = 520
GROUP = 10

BLOCKS = [
    """for (int i = 0; i < t->size; ++i) {
    if (t->cells[i] % {small} == 0)
      sum += t->cells[i] / {small};
    else
      sum ^= t->cells[i] + {large};
  }""",
    """switch ((sum + x) % 4) {
    case 0: sum += {large}; break;
    case 1: t->cells[x % t->size] = sum; break;
    case 2: sum *= {small}; break;
    default: x += {small};
  }""",
    """while (x > {large}) {
    x = x / 3 + {small};
    if (x % 2 == 1 && sum > {large})
      sum -= x;
    t->steps++;
  }""",
    """if (sum % 1000 < {large} || x % {small} == 1) {
    t->cells[sum % t->size] += x;
    sum = sum * {small} + t->steps;
  } else {
    sum -= t->cells[{small}];
  }""",
    """for (int i = 1; i < t->size; i += {small}) {
    unsigned before = t->cells[i - 1];
    if (before <= t->cells[i]) continue;
    t->cells[i - 1] = t->cells[i];
    t->cells[i] = before;
  }""",
]

BASE = """#include "base.h"

unsigned blend(unsigned sum, unsigned x) {
  unsigned mixed = sum * 31 + x;
  return mixed ^ (mixed >> 7);
}
"""

BASE_HEADER = """#pragma once

struct table {
  int size;
  unsigned steps;
  unsigned cells[16];
};

unsigned blend(unsigned sum, unsigned x);
"""

CHECK_HEADER = """#pragma once
#include <stdio.h>

#include "src/base.h"

typedef unsigned function(struct table*, unsigned);
extern int failures;
unsigned exercise(function* subject, unsigned seed);

#define CHECK(got, expected)                                           \\
  do {                                                                 \\
    const unsigned value = (got);                                      \\
    if (value != (expected)) {                                         \\
      printf("%s:%d: FAIL, got %u\\n", __FILE__, __LINE__, value);      \\
      ++failures;                                                      \\
    }                                                                  \\
  } while (0)
"""

MAIN = """/* unit runs every test, unit NUMBER one, and unit --list prints those commands. */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "tests/check.h"

int failures;

struct work {
  function* subject;
  unsigned seed;
  unsigned result;
};

static void* work_on(void* argument) {
  struct work* work = argument;
  for (int repeat = 0; repeat < {repeats}; ++repeat) {
    struct table table = {16};
    for (int i = 0; i < 16; ++i) table.cells[i] = (work->seed + i) * 2654435761u >> 20;
    work->result = 0;
    for (unsigned x = 0; x < 100; ++x) work->result += work->subject(&table, work->seed + x * 37);
  }
  return NULL;
}

unsigned exercise(function* subject, unsigned seed) {
  struct work works[{threads}];
  pthread_t threads[{threads}];
  for (int i = 0; i < {threads}; ++i) works[i] = (struct work){subject, seed};
  for (int i = 1; i < {threads}; ++i) pthread_create(&threads[i], NULL, work_on, &works[i]);
  work_on(&works[0]);
  for (int i = 1; i < {threads}; ++i) pthread_join(threads[i], NULL);
  return works[0].result;
}

{declarations}
static const struct {
  const char* name;
  void (*run)(void);
} tests[] = {
{entries}
};

int main(int count, char** words) {
  for (int i = 0; i < (int)(sizeof tests / sizeof *tests); ++i) {
    if (count > 1 && strcmp(words[1], "--list") == 0)
      printf("./unit %d\\n", i);
    else if (count == 1 || atoi(words[1]) == i)
      tests[i].run();
  }
  /* The file's time tells the benchmark when the tests first ended. */
  if (getenv("END_MARK") != NULL) open(getenv("END_MARK"), O_CREAT | O_EXCL, 0600);
  return failures != 0;
}
"""

MAKEFILE = """objects := $(patsubst %.c,%.o,$(wildcard src/*.c tests/*.c))
MAKEFLAGS += -r -j$(shell nproc)

unit: $(objects)
\t$(CC) -o $@ $^ -pthread

%.o: %.c src/base.h
\t$(CC) -I. -c -o $@ $<
"""

CONFIG = """build = "make"

[[test]]
name = "unit"
command = "./unit"
"""

CASES = "./unit --list"
FAULT = Edit("the fault", "src/m1.c", "sum = x + 1003;", "sum = x + 1004;")
# For the default size, at which module 69 is tested midway through the suite.
EDITS = [
    Edit("that few tests reach", "src/m69.c", "sum = x + 69005;", "sum = 69005 + x;"),
    Edit("that breaks a few", "src/m69.c", "sum = x + 69007;", "sum = x - 69007;"),
    Edit("that every test reaches", "src/base.c", "sum * 31 + x", "x + sum * 31"),
]


@dataclass(frozen=True)
class Size:
    lines: int = 100_000
    tests: int = 3000
    threads: int = 1
    repeats: int = 10  # How often each test does its work.


def fill(template: str, **fields: object) -> str:
    for name, value in fields.items():
        template = template.replace("{" + name + "}", str(value))
    return template


def declaration(module: int, number: int) -> str:
    return f"unsigned m{module}_f{number}(struct table* t, unsigned x)"


def module_text(module: int) -> str:
    choose = random.Random(module)
    declarations = ""
    functions = ""
    for number in range(FUNCTIONS_PER_MODULE):
        steps = [f"unsigned sum = x + {module * 1000 + number};"]
        steps += [fill(block, small=choose.randint(2, 9), large=choose.randint(100, 900))
                  for block in choose.sample(BLOCKS, choose.randint(2, 3))]
        if module % GROUP > 0:
            lower = choose.randrange(module - module % GROUP, module)
            callee = choose.randrange(FUNCTIONS_PER_MODULE)
            declarations += declaration(lower, callee) + ";\n"
            steps.insert(choose.randint(1, len(steps)), f"sum += m{lower}_f{callee}(t, x + 1);")
        body = "".join(f"  {step}\n" for step in steps + ["return blend(sum, x);"])
        functions += f"\n{declaration(module, number)} {{\n{body}}}\n"
    return f'#include "base.h"\n\n{declarations}{functions}'


def write_tests(folder: Path, size: Size, modules: int, expected: list[int]) -> None:
    per_file = 50
    for first in range(0, size.tests, per_file):
        text = '#include "tests/check.h"\n'
        for test in range(first, min(size.tests, first + per_file)):
            module, number = divmod(test % (modules * FUNCTIONS_PER_MODULE), FUNCTIONS_PER_MODULE)
            text += (f"\n{declaration(module, number)};\nvoid test_{test}(void) {{\n"
                     f"  CHECK(exercise(m{module}_f{number}, {test}), {expected[test]}u);\n}}\n")
        (folder / f"tests/test_{first // per_file}.c").write_text(text)


def generate(folder: Path, size: Size) -> None:
    modules = max(GROUP, -(-size.lines // LINES_PER_MODULE))
    names = [f"test_{test}" for test in range(size.tests)]
    files = {f"src/m{module}.c": module_text(module) for module in range(modules)}
    files |= {
        "src/base.c": BASE, "src/base.h": BASE_HEADER, "tests/check.h": CHECK_HEADER,
        "Makefile": MAKEFILE, "culprit.toml": CONFIG,
        "tests/main.c": fill(MAIN, repeats=size.repeats, threads=size.threads,
                             declarations="".join(f"void {name}(void);\n" for name in names),
                             entries="\n".join(f'    {{"{name}", {name}}},' for name in names))}
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)

    # Every test expects 0 at first, and so prints the right value.
    write_tests(folder, size, modules, [0] * size.tests)
    with tempfile.TemporaryDirectory() as scratch:
        whole = Path(scratch, "whole.c")
        sources = sorted(folder.glob("*/*.c"))
        whole.write_text("".join(f'#include "{source.resolve()}"\n' for source in sources))
        subprocess.run(["clang-22", "-w", "-I", folder, whole, "-o", f"{scratch}/unit"], check=True)
        output = subprocess.run(f"{scratch}/unit", stdout=subprocess.PIPE, text=True).stdout
    write_tests(folder, size, modules, [int(line.split()[-1]) for line in output.splitlines()])
    FAULT.apply(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--lines", type=int, default=Size.lines)
    parser.add_argument("--tests", type=int, default=Size.tests)
    arguments = parser.parse_args()
    generate(arguments.folder, Size(arguments.lines, arguments.tests))


if __name__ == "__main__":
    main()
