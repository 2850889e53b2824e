"""What the GPU tests share: a copy of an input, and ways to run it."""

import os
import shlex
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
INPUTS = HERE.parent.parent / "test-inputs"
FLAGS = ["-std=c++17", "-arch=native", "--extended-lambda"]


class Failure(Exception):
    """What a test found wrong."""


class Skipped(Exception):
    """What a test lacks."""


def expect(condition: object, complaint: str, output: str) -> None:
    if not condition:
        raise Failure(f"{complaint}:\n{output}")


@dataclass(frozen=True)
class Program:
    """A private copy of a test input's folder."""

    ksplit: Path
    root: Path
    name: str

    def run(self, command: Sequence[str], status: int = 0,
            **settings: str) -> str:
        done = subprocess.run(
            command, cwd=self.root, text=True, errors="replace", check=False,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=500,
            env={**os.environ, **settings})
        expect(done.returncode == status, f"{shlex.join(command)} exited with "
               f"{done.returncode}, not {status}", done.stdout)
        return done.stdout

    def tool(self, subcommand: str, options: Sequence[str], status: int = 0,
             **settings: str) -> str:
        return self.run([str(self.ksplit), subcommand, self.name, "--root",
                         ".", "--force", *options, "--", *FLAGS],
                        status, **settings)

    def build(self, *flags: str) -> str:
        self.run(["nvcc", *FLAGS, *flags, self.name, "-o", "../original"])
        return "../original"

    def harmed_build(self, script: str) -> str:
        """A command for --build that first edits the split with sed."""
        return (shlex.join(["sed", "-i", script, self.name]) + " && "
                + shlex.join(["nvcc", *FLAGS, self.name, "-o", "app"]))

    def build_split(self, options: Sequence[str] = ()) -> str:
        self.tool("split", ["--out", "../split", *options])
        self.run(["nvcc", *FLAGS, "-lineinfo", f"../split/{self.name}",
                  "-o", "../app"])
        return "../app"


Test = Callable[[Program], None]
