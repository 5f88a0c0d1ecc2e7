"""A project as its developer builds and tests it, with no localizer."""
import os
import shlex
import shutil
import subprocess
import tomllib
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Edit:
    name: str
    file: str
    old: str
    new: str

    def apply(self, folder: Path) -> None:
        text = (folder / self.file).read_bytes()
        if text.count(self.old.encode()) != 1:
            raise SystemExit(f"{self.file} must hold {self.old!r} once")
        (folder / self.file).write_bytes(text.replace(self.old.encode(), self.new.encode()))

    def undo(self, folder: Path) -> None:
        Edit(self.name, self.file, self.new, self.old).apply(folder)


class Command:
    """A test command that needs no shell. Its files are read ahead, so running it is cheap."""

    output = os.memfd_create("output")

    def __init__(self, line: str, folder: Path, stdin: Path = Path(os.devnull),
                 expected: bytes | None = None, status: int = 0) -> None:
        self.words = shlex.split(line)
        self.folder = folder
        self.expected = expected
        self.status = status
        self.streams: list[tuple[object, ...]] = [
            (os.POSIX_SPAWN_OPEN, 0, str(stdin), os.O_RDONLY, 0),
            (os.POSIX_SPAWN_DUP2, self.output, 1),
            (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]

    def passes(self, environment: dict[bytes, bytes]) -> bool:
        os.chdir(self.folder)
        os.ftruncate(self.output, 0)
        os.lseek(self.output, 0, os.SEEK_SET)
        process = os.posix_spawnp(self.words[0], self.words, environment, file_actions=self.streams)
        if os.waitstatus_to_exitcode(os.waitpid(process, 0)[1]) != self.status:
            return False
        return self.expected is None or self.expected == os.pread(
            self.output, len(self.expected) + 1, 0)


class Checkout:
    """A copy of a project that has CMakeLists.txt, or `build` and [[test]] in culprit.toml."""

    def __init__(self, project: Path, folder: Path, cc: str, cxx: str) -> None:
        shutil.copytree(project, folder, symlinks=True)
        self.folder = folder
        self.compilers = {"CC": cc, "CXX": cxx, "CCACHE_DISABLE": "1"}
        file = folder / "culprit.toml"
        config = tomllib.loads(file.read_text()) if file.exists() else {}
        options = shlex.join(config.get("options", []))
        self.build_line: str = config.get(
            "build", f"test -d build || cmake -B build -G Ninja {options}; ninja -C build")
        self.commands = [
            Command(test["command"], folder / test.get("directory", "."),
                    folder / test.get("stdin", os.devnull),
                    (folder / test["expected"]).read_bytes() if "expected" in test else None,
                    test.get("status", 0))
            for test in config.get("test", [{"command": "ctest --test-dir build"}])]

    def shell(self, line: str) -> str:
        done = subprocess.run(line, shell=True, cwd=self.folder, env=os.environ | self.compilers,
                              capture_output=True, text=True, errors="replace")
        if done.returncode != 0:
            raise SystemExit(f"{line} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def build(self) -> None:
        self.shell(self.build_line)

    def test(self) -> int:
        """Returns how many commands fail."""
        environment = dict(os.environb)
        return sum(not command.passes(environment) for command in self.commands)
