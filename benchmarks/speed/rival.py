"""What a developer would use in Culprit's place: gcov for each test, and Ochiai's formula.

It is tuned as far as a script can be. Tests and system headers get no counters, and counters stay
in memory. gcov is called once for each object file that a failing test reached, and reads equal
counters once.
"""
import json
import math
import os
import struct
import subprocess
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from plain import Command

Line = tuple[str, int]
# By object file and the content of its .gcda file, how many tests passed and how many failed.
Coverage = dict[str, dict[bytes, Counter[bool]]]

COVERAGE_FLAGS = "--coverage -fprofile-exclude-files=^/usr/;(^|/)tests?/"


def compilers(folder: Path) -> tuple[str, str]:
    """The flags go in a file, since builds pass $CC through a shell."""
    (folder / "flags").write_text(COVERAGE_FLAGS)
    return f"gcc -O0 -w @{folder}/flags", f"g++ -O0 -w @{folder}/flags"


def has_counts(data: bytes) -> bool:
    """GCC gives a function's counters a negative length if all of them are zero."""
    arc_counters = 0x01A10000
    at = 16
    while at + 8 <= len(data):
        tag, length = struct.unpack_from("Ii", data, at)
        if tag == arc_counters and length > 0:
            return True
        at += 8 + max(length, 0)
    return False


def collect(cases: list[Command], scratch: Path) -> tuple[Coverage, int]:
    """Also returns the number of failures."""
    coverage: Coverage = defaultdict(lambda: defaultdict(Counter))
    environment = dict(os.environb) | {b"GCOV_PREFIX": bytes(scratch)}
    idle_sizes: dict[str, int] = {}
    folders: list[str] = []
    failures = 0
    for number, case in enumerate(cases):
        passed = case.passes(environment)
        failures += not passed
        if not folders or case.words[0] != cases[number - 1].words[0]:
            folders = [folder for folder, _, files in os.walk(scratch) if files]
        for entry in [entry for folder in folders for entry in os.scandir(folder)]:
            if entry.is_dir() or idle_sizes.get(entry.path) == entry.stat().st_size:
                continue
            with open(entry.path, "rb", buffering=0) as file:
                data = file.read()
            if has_counts(data):
                coverage[entry.path.removeprefix(str(scratch))][data][passed] += 1
                os.unlink(entry.path)
            else:
                idle_sizes[entry.path] = len(data)
    return coverage, failures


def lines_of(gcda: str, contents: list[bytes], scratch: Path) -> list[set[Line]]:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        for number, data in enumerate(contents):
            Path(folder, f"{number}.gcda").write_bytes(data)
            os.symlink(gcda.removesuffix("gcda") + "gcno", f"{folder}/{number}.gcno")
        names = [f"{number}.gcda" for number in range(len(contents))]
        reports = subprocess.run(["gcov", "--json-format", "--stdout", *names], cwd=folder,
                                 capture_output=True, check=True).stdout
    return [{(file["file"], line["line_number"])
             for file in json.loads(report)["files"]
             for line in file["lines"] if line["count"] > 0}
            for report in reports.splitlines()]


def rank(cases: list[Command]) -> tuple[list[Line], int]:
    """The lines, best first, and the number of failures."""
    passed: Counter[Line] = Counter()
    failed: Counter[Line] = Counter()
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        coverage, failures = collect(cases, Path(scratch))
        for gcda, tests in coverage.items():
            if not any(verdicts[False] for verdicts in tests.values()):
                continue
            covered = lines_of(gcda, list(tests), Path(scratch))
            for lines, verdicts in zip(covered, tests.values(), strict=True):
                for line in lines:
                    passed[line] += verdicts[True]
                    failed[line] += verdicts[False]

    def ochiai(line: Line) -> float:
        return failed[line] / math.sqrt(failures * (failed[line] + passed[line]))

    return sorted(+failed, key=lambda line: (-ochiai(line), line)), failures
