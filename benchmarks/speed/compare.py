#!/usr/bin/env python3
"""Measures a project in which a test fails: plain, with gcov and Ochiai, and with Culprit."""
import argparse
import json
import shutil
import tempfile
from pathlib import Path
from statistics import median

import generate
import rival
from commands import time_commands
from plain import Checkout, Command, Edit
from timing import Culprit, Run, seconds, show, show_ratio


def compare_tests(plain: Checkout, culprit: Culprit, rounds: int) -> Run:
    """Returns Culprit's median run."""
    times = [(seconds(plain.test), culprit.run("--no-history")) for _ in range(rounds)]
    tests = median(time for time, _ in times)
    run = sorted((run for _, run in times), key=lambda run: run.seconds)[rounds // 2]
    show_ratio("All tests, to the first ranking", tests, run.seconds)
    show_ratio("All tests, against ranking alone", tests, run.stages["Diagnosing"])
    if run.after_tests is not None:
        show("From the last test to the ranking", "", run.after_tests)
    show("Peak memory, MB", "", f"{run.megabytes:.0f}")
    return run


def compare_rival(covered: Checkout, cases: str | None, culprit: Culprit, run: Run) -> None:
    covered.build()
    commands = covered.commands if cases is None else [
        Command(line, covered.folder) for line in covered.shell(cases).splitlines()]
    results = []
    time = seconds(lambda: results.append(rival.rank(commands)))
    show_ratio("gcov and Ochiai, to the ranking", time, run.seconds)
    lines, failures = results[0]
    report = json.loads(culprit.call("report", "--format", "json").output)
    failed = sum(test["verdict"] in ("failed", "crashed", "timeout") for test in report["tests"])
    show("  Tests", str(len(commands)), str(len(report["tests"])))
    show("  Failures", str(failures), str(failed))
    show("  Lines ranked", str(len(lines)), str(len(report["suspects"])))


def compare_edit(plain: Checkout, culprit: Culprit, edit: Edit, rounds: int) -> None:
    times = []
    for _ in range(rounds):
        edit.apply(plain.folder)
        edit.apply(culprit.project)
        times.append((seconds(plain.build) + seconds(plain.test), culprit.run().seconds))
        edit.undo(plain.folder)
        edit.undo(culprit.project)
        plain.build()
        culprit.run()
    show_ratio(f"An edit {edit.name}", median(time for time, _ in times),
               median(time for _, time in times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, nargs="?", help="by default a generated one")
    parser.add_argument("--cases", help="a shell command that prints a command for each test case; "
                        "without it the rival takes each test command for one case")
    parser.add_argument("--edit", nargs=4, action="append", default=[],
                        metavar=("NAME", "FILE", "OLD", "NEW"), help="time a run after this edit")
    parser.add_argument("--rounds", type=int, default=3, help="how many runs a median is of")
    parser.add_argument("--no-rival", action="store_true")
    arguments = parser.parse_args()
    edits = [Edit(*words) for words in arguments.edit]

    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        project = work / "project"
        if arguments.project:
            shutil.copytree(arguments.project, project, symlinks=True)
        else:
            generate.generate(project, generate.Size())
            arguments.cases, edits = generate.CASES, generate.EDITS
        # Culprit links with lld, so the plain build may too.
        flags = "-O0 -g -w -fuse-ld=lld"
        plain = Checkout(project, work / "plain", f"clang-22 {flags}", f"clang++-22 {flags}")
        culprit = Culprit(project, work / "state")

        show("Seconds", "other", "Culprit", "ratio")
        build = seconds(plain.build)
        first = culprit.run()
        show_ratio("Copy and build", build, first.seconds - first.stages["Reading"])
        show_ratio("Build and all tests, to the first ranking", build + seconds(plain.test),
                   first.seconds)
        run = compare_tests(plain, culprit, arguments.rounds)
        if not arguments.no_rival:
            covered = Checkout(project, work / "covered", *rival.compilers(work))
            compare_rival(covered, arguments.cases, culprit, run)
        for edit in edits:
            compare_edit(plain, culprit, edit, arguments.rounds)
        time_commands(culprit, arguments.rounds)


if __name__ == "__main__":
    main()
