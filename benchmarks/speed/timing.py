"""Times Culprit from outside, and prints rows of figures."""
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
CULPRIT = os.environ.get("CULPRIT", str(REPOSITORY / "build/bin/culprit"))


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


@dataclass
class Run:
    seconds: float
    megabytes: float  # The most that any one of its processes held.
    stages: dict[str, float]  # Seconds from the start of each stage to the end of the command.
    after_tests: float | None  # Known if the tests make the file $END_MARK as they end.
    output: str


class Culprit:
    """Culprit on one project, with a state of its own."""

    def __init__(self, project: Path, state: Path) -> None:
        self.project = project
        self.state = state
        state.mkdir(parents=True, exist_ok=True)
        self.mark = state / "end-mark"
        self.environment = os.environ | {"CULPRIT_STATE": str(state), "END_MARK": str(self.mark)}

    def call(self, *words: str) -> Run:
        self.mark.unlink(missing_ok=True)
        starts: dict[str, float] = {}
        errors = ""
        with tempfile.TemporaryFile("w+", errors="replace") as output:
            start = time.time()
            # A child of Python's would start with Python's peak of memory as its own.
            process = subprocess.Popen(["/usr/bin/time", "-f", "%M", CULPRIT, *words],
                                       cwd=self.project, env=self.environment,
                                       stdin=subprocess.DEVNULL, stdout=output,
                                       stderr=subprocess.PIPE, text=True, errors="replace")
            for line in process.stderr or ():
                errors += line
                starts.setdefault(line.split(" ")[0].strip(".:\n"), time.time())
            status = process.wait()
            end = time.time()
            if status not in (0, 1):
                raise SystemExit(f"culprit {' '.join(words)} failed:\n{errors}")
            output.seek(0)
            return Run(end - start, int(errors.split()[-1]) / 1024,
                       {stage: end - moment for stage, moment in starts.items()},
                       end - self.mark.stat().st_mtime if self.mark.exists() else None,
                       output.read())

    def run(self, *words: str) -> Run:
        """Up to the first ranking. Tests run one at a time, as they do in the other contenders."""
        return self.call("run", "--budget", "0", "--jobs", "1", *words)


def show(name: str, *cells: float | str) -> None:
    texts = [cell if isinstance(cell, str) else f"{cell:.3f}" for cell in cells]
    print(f"{name:<44}" + "".join(f"{text:>12}" for text in texts), flush=True)


def show_ratio(name: str, other: float, culprit: float) -> None:
    show(name, other, culprit, f"{culprit / other:.2f}x")
