#!/usr/bin/env python3
"""Shows how a run grows with ten times the lines, tests, threads or running time."""
import tempfile
from dataclasses import replace
from pathlib import Path

from generate import Size, generate
from timing import Culprit, show

BASE = Size(lines=10_000, tests=300, threads=1, repeats=2)


def measure(size: Size) -> list[float]:
    with tempfile.TemporaryDirectory() as scratch:
        culprit = Culprit(Path(scratch, "project"), Path(scratch, "state"))
        generate(culprit.project, size)
        first = culprit.run()
        run = min((culprit.run("--no-history") for _ in range(3)), key=lambda run: run.seconds)
        store = next(culprit.state.glob("*/store.sqlite"))
        return [first.seconds, run.seconds, run.after_tests or 0, run.megabytes,
                store.stat().st_size / 2**20]


def main() -> None:
    show("", "first run", "all tests", "after tests", "memory, MB", "store, MB")
    base = measure(BASE)
    show(f"{BASE.lines} lines, {BASE.tests} tests", *base)
    for name in ("lines", "tests", "threads", "repeats"):
        grown = measure(replace(BASE, **{name: 10 * getattr(BASE, name)}))
        show(f"Ten times the {name}", *[f"{now / then:.1f}x" for now, then in zip(grown, base)])


if __name__ == "__main__":
    main()
