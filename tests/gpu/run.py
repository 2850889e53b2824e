#!/usr/bin/env python3
"""Runs the tests that need a GPU. Exits with 77 if there is none.

Needs only a ksplit program and the CUDA Toolkit, so it also tests a package.
"""

import argparse
import ctypes
import fnmatch
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import partial
from pathlib import Path

HERE = Path(__file__).resolve().parent
INPUTS = HERE.parent.parent / "test-inputs"
EXAMPLES = INPUTS / "examples"
CELL_MODEL = EXAMPLES / "cell_model.cu"
FLAGS = ["-std=c++17", "-arch=native"]
SKIPPED = 77

# sed scripts that harm the first stage alone.
DROP_SAVE = r"0,/\.save(/{/\.save(/d}"
PERMUTE_LANE = r"0,/batch\.lane()/s//(batch.lane() ^ 1)/"
PERMUTE_FRAME = (r"0,/batch\.frameIn(\(\w*\), [^;]*)/"
                 r"s//\1[(\&& - \1) ^ 1]/")

# What the wrapper must choose in each situation of runtime.cu, in order.
CHOICES = {
    "streams": ["split"] * 30,
    "threads": ["split"] * 40,
    "capture": ["being captured", "split"],
    "capture-elsewhere": ["being captured", "split"],
    "pending-error": ["error is pending", "split"],
    "bad-configuration": ["configuration is invalid", "split"],
    "reset": ["split", "split"],
}


class Failure(Exception):
    """What a test found wrong."""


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


def validates(program: Program, options: Sequence[str] = (),
              **settings: str) -> None:
    output = program.tool("validate", options, 0, **settings)
    expect(re.search(r"identical|within rounding", output),
           "no kernel passed", output)
    # These inputs give the same bits in every run, so noise is a fault too.
    expect(not re.search(r"\bdifferent\b|not checked|own noise", output),
           "a kernel did not pass", output)


def notices(program: Program, script: str,
            options: Sequence[str] = (), run: str = "./app") -> None:
    build = program.harmed_build(script)
    output = program.tool("validate",
                          [*options, "--build", build, "--run", run], 1)
    expect(re.search(r"\bdifferent\b", output), "no difference", output)


def is_clean(program: Program, arguments: Sequence[str] = (),
             tool: str = "memcheck") -> None:
    output = program.run(["compute-sanitizer", "--tool", tool,
                          "--error-exitcode", "1", program.build_split(),
                          *arguments], KSPLIT_LOG="1")
    expect(": split," in output, "nothing ran split", output)


def batches_agree(program: Program, options: Sequence[str]) -> None:
    validates(program, [*options, "--args", "100003"], KSPLIT_SCRATCH_MB="1")
    output = program.run([program.build_split(options), "100003"],
                         KSPLIT_LOG="1", KSPLIT_SCRATCH_MB="1")
    expect(" batches" in output, "one batch sufficed", output)


def wide_blocks_launch(program: Program) -> None:
    output = program.run([program.build()], 1)
    expect("too many resources" in output, "the original launches", output)
    expected = program.run([program.build("-DBOUNDED")])
    app = program.build_split()
    for disabled in "01":
        output = program.run([app], KSPLIT_DISABLE=disabled)
        expect(output == expected, f"expected {expected}", output)
    validates(program)


def large_arrays_fit(program: Program) -> None:
    output = program.run([program.build_split()])
    taken = re.search(r"0 wrong, (\d+) MiB", output)
    expect(taken and int(taken[1]) < 95, "too much memory", output)


def slices_agree(program: Program) -> None:
    options = ["--slice-blocks", "2", "--slice-iterations", "50"]
    expected = program.run([program.build(), "300"]).splitlines()[-1]
    output = program.run([program.build_split(options), "300"], KSPLIT_LOG="1")
    expect(expected in output, f"expected {expected}", output)
    expect(output.count(": split,") == 3, "a kernel ran unsliced", output)
    validates(program, options)


def sliced_capture_fails(program: Program) -> None:
    app = program.build_split(["--slice-blocks", "2"])
    output = program.run([app, "capture"], 1)
    expect("cannot run, as the stream is being captured" in output,
           "the launch did not fail", output)


def tunes(program: Program) -> None:
    output = program.tool("tune", ["--args", "300000"])
    expect("best split" in output and "(chosen)" in output,
           "nothing was chosen", output)
    stored = (program.root / "ksplit.plan.yaml").read_text()
    output = program.tool("report", [])
    expect(("as the plan file says" in output)
           == bool(re.search(r"schedule: +(?!original)\w", stored)),
           f"the plan was not followed:\n{stored}", output)
    validates(program, ["--args", "300000"])


def tuning_notices(program: Program) -> None:
    output = program.tool("tune", ["--build", program.harmed_build(DROP_SAVE),
                                   "--run", "./app 3000", "--budget", "1"], 1)
    expect("[ksplit-fault]" in output and "round 2" not in output,
           "no fault in one round", output)


def huge_grid_fits(program: Program) -> None:
    app = program.build_split()
    expected = program.run([app], KSPLIT_DISABLE="1").splitlines()
    output = program.run([app], KSPLIT_LOG="1", KSPLIT_SCRATCH_MB="64")
    expect(output.count(" batches") == 2, "a kernel ran no batches", output)
    *_, checksum, taken = output.splitlines()
    expect(checksum == expected[0], f"the original gives {expected}", output)
    expect(int(taken) - int(expected[1]) <= 64 + 8, "over the cap", output)


def wrapper_copes(program: Program) -> None:
    app = program.build_split()
    complaints = []
    for situation, choices in CHOICES.items():
        try:
            output = program.run([app, situation], KSPLIT_LOG="1")
            found = re.findall(r"(?m)^ksplit: \w+: (.*)$", output)
            expect(len(found) == len(choices)
                   and all(map(str.__contains__, found, choices)),
                   f"{situation}: expected {choices}", output)
        except Failure as failure:
            complaints.append(str(failure))
    expect(not complaints, "the wrapper failed", "\n".join(complaints))


def all_tests() -> dict[str, tuple[Path, Test]]:
    # The planner's split may need no frame; this cut carries the currents.
    before = CELL_MODEL.read_text().split("const double bound ")[0]
    line = before.count("\n") + 1
    cut = ["--cut", f"{CELL_MODEL.name}:{line}"]
    cell_tests: dict[str, Test] = {
        "validate": partial(validates, options=["--args", "100003"]),
        "overlap": partial(validates, options=["--args", "100003 overlap"]),
        "batches": partial(batches_agree, options=cut),
        "permuted": partial(notices, script=PERMUTE_LANE, options=cut,
                            run="./app 100003"),
        "memcheck": partial(is_clean, arguments=["3001", "overlap"]),
    }
    tests = {f"cell_model/{name}": (CELL_MODEL, test)
             for name, test in cell_tests.items()}
    tests["runtime"] = (HERE / "runtime.cu", wrapper_copes)
    tests["tune/choice"] = (INPUTS / "workloads" / "call_chain.cu", tunes)
    tests["tune/fault"] = (INPUTS / "workloads" / "call_chain.cu",
                           tuning_notices)
    tests["huge"] = (HERE / "huge.cu", huge_grid_fits)
    tests["sliced-capture"] = (HERE / "runtime.cu", sliced_capture_fails)
    for name, test in (("wide_blocks", wide_blocks_launch),
                       ("large_arrays", large_arrays_fit),
                       ("long_running", slices_agree)):
        tests[name] = (EXAMPLES / f"{name}.cu", test)
    for source in (INPUTS / "cuts" / "shared.cu", EXAMPLES / "histogram.cu"):
        for tool in ("racecheck", "synccheck"):
            tests[f"{tool}/{source.stem}"] = (source,
                                              partial(is_clean, tool=tool))
    for name, script in (("save", DROP_SAVE), ("frame", PERMUTE_FRAME)):
        tests[f"sabotage/{name}"] = (INPUTS / "cuts" / "carried.cu",
                                     partial(notices, script=script))
    schedules = [EXAMPLES / f"{name}.cu" for name in
                 ("modes", "materials", "transport", "histogram", "unrolled")]
    for source in [*sorted((INPUTS / "cuts").glob("*.cu")), *schedules]:
        tests[f"validate/{source.stem}"] = (source, validates)
        tests[f"memcheck/{source.stem}"] = (source, is_clean)
    return tests


def attempt(ksplit: Path, source: Path, test: Test) -> str:
    """Returns what went wrong, if anything did."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder) / "root"
        shutil.copytree(source.parent, root)
        try:
            test(Program(ksplit, root, source.name))
        except (Failure, OSError, subprocess.TimeoutExpired) as failure:
            return str(failure)
    return ""


def has_gpu() -> bool:
    try:
        return bool(ctypes.CDLL("libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ksplit", type=Path)
    parser.add_argument("globs", nargs="*", default=["*"],
                        help="the tests to run, such as 'validate/*'")
    parser.add_argument("-j", "--jobs", type=int,
                        default=len(os.sched_getaffinity(0)))
    options = parser.parse_intermixed_args()
    tests = {name: test for name, test in all_tests().items()
             if any(fnmatch.fnmatch(name, glob) for glob in options.globs)}
    if not tests:
        parser.error("no test has such a name")
    if not has_gpu():
        print("skipped: there is no GPU")
        return SKIPPED

    failed = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        names = {pool.submit(attempt, options.ksplit.resolve(), *test): name
                 for name, test in tests.items()}
        for done in as_completed(names):
            complaint = done.result()
            failed += bool(complaint)
            print(f"FAILED {names[done]}: {complaint}" if complaint
                  else f"passed {names[done]}", flush=True)
    print(f"{len(tests) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
