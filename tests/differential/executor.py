"""Builds a CUDA program for the CPU executor, and runs it."""

import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import assembly

EXECUTOR = Path(__file__).resolve().parent.parent / "executor"
# Uninitialized locals get a pattern, so that a lost value shows in every run.
FLAGS = ["-O0", "-w", "-ffp-contract=off", "-ftrivial-auto-var-init=pattern"]

NAME = r"\w+(?:\s*<(?:[^<>;]|<(?:[^<>;]|<[^<>;]*>)*>)*>)?"
LAUNCH = re.compile(
    rf"((?:::|\b){NAME}(?:::{NAME})*)\s*<<<([^;]*?)>>>(?=\s*\()")
DYNAMIC_SHARED = re.compile(r"extern\s+__shared__\s+([^;]*?)(\w+)\s*\[\s*\]")


class Failure(Exception):
    """What a test found wrong."""


@dataclass(frozen=True)
class Result:
    status: int
    # What the program printed and the hashes of its memory. Sorted, as a
    # split may change the order in which threads print.
    output: list[str]
    log: str


def execute(command: list[str], folder: Path, **settings: str) -> None:
    done = subprocess.run(command, cwd=folder, text=True, check=False,
                          env={**os.environ, **settings},
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode != 0:
        raise Failure(f"{shlex.join(command)} (in {folder}) exited with "
                      f"{done.returncode}:\n{done.stdout}")


def translate(text: str) -> str:
    """Replaces the syntax that no macro can, and keeps the line numbers."""
    text = LAUNCH.sub(
        r"::executor::launcher([&](auto... a_) { \1(a_...); }, \2)",
        assembly.translate(text))
    return DYNAMIC_SHARED.sub(
        r"\1(&\2)[] = *(\1(*)[])::executor::dynamicShared()", text)


def build_library(folder: Path) -> list[Path]:
    sources = sorted(EXECUTOR.glob("*.cpp"))
    execute(["g++", "-std=c++20", "-c", *map(str, sources)], folder)
    return [folder / f"{source.stem}.o" for source in sources]


def build(tree: Path, names: list[str], library: list[Path],
          compiler: str = "g++") -> Path:
    """Builds the files `names` of `tree` in a folder beside it."""
    folder = tree.with_name(f"{tree.name}-cpu")
    shutil.copytree(tree, folder)
    for path in folder.rglob("*"):
        if path.suffix in (".cu", ".cuh", ".h"):
            path.write_text(translate(path.read_text()))
    execute([compiler, "-std=c++17", *FLAGS, f"-I{EXECUTOR}",
             "-include", "cuda_runtime.h", "-x", "c++", *names,
             "-x", "none", *map(str, library), "-o", "app"], folder)
    return folder / "app"


def run(program: Path, arguments: list[str], **settings: str) -> Result:
    inherited = {name: value for name, value in os.environ.items()
                 if not name.startswith("KSPLIT_")}
    done = subprocess.run([str(program), *arguments], check=False, text=True,
                          errors="replace", capture_output=True, timeout=120,
                          env={**inherited, "KSPLIT_LOG": "1", **settings})
    return Result(done.returncode, sorted(done.stdout.splitlines()),
                  done.stderr)
