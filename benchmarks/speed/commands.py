"""Times each command that works on a finished run."""
import json
import os
import subprocess
from pathlib import Path
from statistics import median

from timing import CULPRIT, REPOSITORY, Culprit, show


def leave_page_cache(folder: Path) -> None:
    for path in [Path(CULPRIT), *folder.rglob("*")]:
        if path.is_file() and not path.is_symlink():
            with open(path, "rb") as file:
                os.fdatasync(file)
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def time_commands(culprit: Culprit, rounds: int) -> None:
    """Cold means that neither Culprit's program nor its store is in the page cache."""
    report = json.loads(culprit.call("report", "--format", "json").output)
    best = report["suspects"][0]
    failing = next(test["reproduce"]["shell"] for test in report["tests"]
                   if test["verdict"] == "failed")
    bundle = str(culprit.state.parent / "bundle")
    importer = Culprit(culprit.project, culprit.state.parent / "importer")
    recorder = Culprit(culprit.project, culprit.state.parent / "recorder")
    calls = [
        (culprit, "run, with no change", ["run", "--budget", "0"]),
        (culprit, "report", ["report"]),
        *[(culprit, f"report --format {form}", ["report", "--format", form])
          for form in ("json", "sarif", "html")],
        (culprit, "report --method ochiai", ["report", "--method", "ochiai"]),
        (culprit, "explain", ["explain", f"{best['file']}:{best['line']}"]),
        (culprit, "fix", ["fix"]),
        (culprit, "graph", ["graph", best["file"]]),
        (culprit, "debug --print", ["debug", "--print", "1"]),
        (culprit, "doctor", ["doctor"]),
        (culprit, "export", ["export", bundle]),
        (importer, "import", ["import", bundle]),
        (recorder, "record, of a failing command", ["record", "--", "sh", "-c", failing]),
    ]
    print()
    show("Seconds", "cold", "warm", "MB")
    for caller, name, words in calls:
        leave_page_cache(caller.state)
        cold = caller.call(*words)
        warm = median(caller.call(*words).seconds for _ in range(rounds))
        show(name, cold.seconds, warm, f"{cold.megabytes:.0f}")
    print()
    subprocess.run([REPOSITORY / "build/benchmarks/lsp_benchmark", culprit.project],
                   env=culprit.environment)
    show("clean", culprit.call("clean").seconds)
