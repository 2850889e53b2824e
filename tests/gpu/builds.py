"""Tests of the launcher, and of the commands that learn from a build."""

import os
import re
import shutil
from pathlib import Path

from harness import INPUTS, Program, Test, expect


def with_ksplit(program: Program, line: str) -> str:
    return program.run(
        ["sh", "-c", line],
        PATH=f"{program.ksplit.parent}{os.pathsep}{os.environ['PATH']}")


def tunes_and_keeps(program: Program) -> None:
    output = with_ksplit(program, "ksplit tune --build make --run ./app")
    expect(re.search(r"the whole program: \d", output)
           and "warning" not in output, "the program was not timed", output)
    expected = program.run([program.build()]).split()[2::3]
    with_ksplit(program, output.splitlines()[-1])
    output = program.run(["./app"], KSPLIT_LOG="1")
    expect(": split," in output and expected
           and all(map(output.__contains__, expected)),
           f"it did not run split, or the original gives {expected}", output)


def validates_a_project(program: Program) -> None:
    shutil.copy(INPUTS / "workloads" / "routines.cuh",
                program.root / "include")
    output = with_ksplit(program, "ksplit validate --force --kernel 'chain*' "
                         "--build 'make -j4' --run ./app")
    expect("chain<10>: identical" in output, "it did not pass", output)


def hands_over(program: Program) -> None:
    output = with_ksplit(
        program, "ksplit --force nvcc -arch=native -dc kernels.cu && "
        "ksplit nvcc -arch=native -dc main.cu && "
        "nvcc -arch=native kernels.o main.o -o app && KSPLIT_LOG=1 ./app")
    expect(output.count(": split,") == 3, "not three split launches", output)


def all_tests() -> dict[str, tuple[Path, Test]]:
    trees = INPUTS / "trees"
    return {
        "builds/tune": (INPUTS / "workloads" / "call_chain.cu",
                        tunes_and_keeps),
        "builds/validate": (trees / "project" / "Makefile",
                            validates_a_project),
        "builds/apart": (trees / "apart" / "main.cu", hands_over),
    }
