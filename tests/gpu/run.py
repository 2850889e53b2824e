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
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from pathlib import Path

import builds
import verdicts
from harness import (FLAGS, HERE, INPUTS, Failure, Program, Skipped, Test,
                     expect)

EXAMPLES = INPUTS / "examples"
WORKLOADS = INPUTS / "workloads"
CELL_MODEL = EXAMPLES / "cell_model.cu"
SKIPPED = 77

# sed scripts that harm the first stage alone.
DROP_SAVE = r"0,/\.save(/{/\.save(/d}"
TRAP = r"0,/\.save(/{/\.save(/s/^/__trap();/}"
PERMUTE_LANE = r"0,/\.save(lane,/s//.save(lane ^ 1,/"
PERMUTE_FRAME = (r"0,/frame\(\.\w*\.save(\)/"
                 r"s//frames[(\&frame - frames) ^ 1]\1/")

# What the wrapper must choose in each situation of runtime.cu, in order.
CHOICES = {
    "streams": ["split"] * 30,
    "threads": ["split"] * 40,
    "shared-stream": ["split"] * 2000,
    "backlog": ["split"] * 20,
    "synchronized-elsewhere": ["split"] * 200,
    "capture": ["being captured", "split"],
    "capture-elsewhere": ["being captured", "split"],
    "pending-error": ["error is pending", "split"],
    "bad-configuration": ["configuration is invalid", "split"],
    "reset": ["split", "split"],
    "per-thread-streams": ["split"] * 20,
    "empty-grid": ["configuration is invalid"],
}
# These take or watch all the GPU's memory, so nothing runs beside them.
LONE_CHOICES = {
    "full-memory": ["original", "split"],
    "many-launches": ["split"] * 105000,
}

# They watch the free memory, or keep the other tests' checks from the GPU.
LONE_TESTS = ("alone", "huge", "verdicts/wait")

# The programs of test-inputs/faults in which the original must run, and why.
ORIGINALS = {
    "shifted_pointer": "as the arguments may overlap",
    "if_target": "as the split was made for another architecture",
    "architecture_value": "as the split was made for another architecture",
    "graph_update": "as the stream is being captured",
}

# How `validate` exits on each trouble of troubles.cu, and what it says.
ANSWERS = {
    "crash": (1, "the program crashed"),
    "hang": (1, "did not end within 20 s"),
    "idle": (3, "it was never launched"),
    "unseen": (3, "memory that ksplit cannot see"),
}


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


def explains(program: Program, trouble: str) -> None:
    status, answer = ANSWERS[trouble]
    output = program.tool("validate", ["--timeout", "20", "--args", trouble],
                          status)
    expect(answer in output, f"expected '{answer}'", output)


def links(program: Program) -> None:
    output = program.run([str(program.ksplit), "validate", "linked/near.cu",
                          "linked/far.cu", "--root", ".", "--force", "--",
                          *FLAGS, "-rdc=true"])
    expect(len(re.findall(r"(?m)^\w+: identical", output)) == 3,
           "a kernel did not pass", output)


def copies_callees(program: Program) -> None:
    output = program.run([str(program.ksplit), "validate", "copied", "--root",
                          ".", "--force", "--plan", "copied/copied.yaml", "--",
                          *FLAGS, "-rdc=true"])
    expect(output.count("-fmad=false  identical") == 2,
           "a kernel did not pass", output)


def is_clean(program: Program, arguments: Sequence[str] = (),
             tool: str = "memcheck") -> None:
    output = program.run(["compute-sanitizer", "--tool", tool,
                          "--error-exitcode", "1", program.build_split(),
                          *arguments], KSPLIT_LOG="1")
    expect(": split," in output, "nothing ran split", output)


def shares_arrays(program: Program) -> None:
    name = "plans/common_arrays"
    common = [f"{name}.cu", "--root", ".", "--plan", f"{name}.yaml", "--",
              *FLAGS]
    output = program.run([str(program.ksplit), "validate", *common])
    expect(len(re.findall(r"(?m)^\w+: identical", output)) == 2,
           "a kernel did not pass", output)
    program.run([str(program.ksplit), "split", "--in-place", *common])
    program.run(["nvcc", *FLAGS, f"{name}.cu", "-o", "app"])
    for tool in ("racecheck", "synccheck", "memcheck"):
        output = program.run(["compute-sanitizer", "--tool", tool,
                              "--error-exitcode", "1", "./app"],
                             KSPLIT_LOG="1")
        expect("climbs: split," in output, "no team ran", output)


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


def caps_need_no_cut(program: Program) -> None:
    output = program.run([str(program.ksplit), "validate", "modern/capped.cu",
                          "--root", ".", "--max-registers", "40", "--",
                          *FLAGS])
    expect(len(re.findall(r"(?m)^\w+: identical", output)) == 3,
           "a kernel did not pass", output)


def poller_launches(program: Program) -> None:
    output = program.run([program.build()], 1)
    expect("OutOfResources" in output, "the original launches", output)
    output = program.run([program.build_split(["--block-size", "512"])])
    expect("cudaSuccess" in output, "the split does not launch", output)


def thrust_agrees(program: Program) -> None:
    expected = program.run([program.build()])
    output = program.run([program.build_split()], KSPLIT_LOG="1")
    expect(output.count(": split,") == 4, "a call ran the original", output)
    expect(re.sub(r"(?m)^ksplit: .*\n", "", output) == expected,
           f"expected {expected}", output)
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
    output = program.tool("tune", [])
    expect("best split" in output and "best setting" in output,
           "not all was measured", output)
    stored = (program.root / "ksplit.plan.yaml").read_text()
    output = program.tool("report", [])
    expect(("as the plan file says" in output)
           == ("stages:" in stored),
           f"the plan was not followed:\n{stored}", output)
    validates(program)


def tunes_variants(program: Program) -> None:
    program.tool("tune", [])
    stored = (program.root / "ksplit.plan.yaml").read_text()
    expect("without:" in stored and "cuts:" in stored,
           "no variant, or no chain", stored)
    output = program.tool("report", [])
    # Variants for constants come on top, if they happen to gain.
    followed = r"as the plan file says: dispatch of \d+; variant \d+ as chain"
    expect(re.search(followed, output),
           f"the plan was not followed:\n{stored}", output)


def tunes_to(program: Program, wanted: str) -> None:
    output = program.tool("tune", [])
    expect("100% of the kernels' time" in output, "no share", output)
    stored = (program.root / "ksplit.plan.yaml").read_text()
    expect(wanted in " ".join(stored.split()), f"no {wanted}", stored)
    validates(program)


def tuned_plan_serves_smaller_grids(program: Program) -> None:
    program.tool("tune", [])
    program.run([str(program.ksplit), "split", program.name, "--in-place",
                 "--", *FLAGS])
    output = program.run([program.build(), "100"], KSPLIT_LOG="1")
    expect(": split," in output and ": original," not in output,
           "a quarter of the tuned size ran the original", output)


def tuning_survives(program: Program, script: str) -> None:
    """The first candidate of each round is harmed."""
    output = program.tool("tune", ["--build", program.harmed_build(script),
                                   "--run", "./app"], 1)
    expect("[ksplit-fault]" in output and "best setting" in output,
           "no fault, or no other candidate", output)


def runs_in_steps(program: Program) -> None:
    results = {"validate": "identical", "tune": "best split"}
    for subcommand, result in results.items():
        step = shlex.join(["env", "CUDA_VISIBLE_DEVICES=", str(program.ksplit),
                           subcommand, program.name, "--force", "--steps",
                           "../steps", "--", *FLAGS])
        output = program.run(["sh", "-c", f"for _ in 1 2 3 4 5; do {step} "
                              "&& exit; ../steps/run; done; false"])
        expect(result in output, "the results were not read", output)


def runs_under_mpi(program: Program) -> None:
    if not shutil.which("mpirun"):
        raise Skipped("there is no mpirun")
    options = ["--run", "mpirun --oversubscribe -n 2 ./app", "--build",
               shlex.join(["nvcc", *FLAGS, program.name, "-o", "app"])]
    root = {"OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    output = program.tool("validate", options, 0, **root)
    expect("identical; checked 2 of 2 " in output, "a rank is missing", output)
    output = program.tool("tune", options, 0, **root)
    expect("best split" in output, "nothing was measured", output)


def adapts(program: Program) -> None:
    expected = program.run([program.build()]).split()[2::3]
    output = program.run([program.build_split(["--adaptive"])], KSPLIT_LOG="1")
    expect(all(map(output.__contains__, expected)),
           f"the original gives {expected}", output)
    expect("it is being timed" in output and ": split," in output,
           "there was no race", output)


def sums_are_noise(program: Program) -> None:
    output = program.tool("validate", [])
    expect("own noise" in output, "the sums did not vary", output)
    notices(program, DROP_SAVE)


def huge_grid_fits(program: Program) -> None:
    app = program.build_split()
    expected = program.run([app], KSPLIT_DISABLE="1").splitlines()
    output = program.run([app], KSPLIT_LOG="1", KSPLIT_SCRATCH_MB="64")
    expect(output.count(" batches") == 2, "a kernel ran no batches", output)
    *_, checksum, taken = output.splitlines()
    expect(checksum == expected[0], f"the original gives {expected}", output)
    # The graphs of these thousands of launches take their share too.
    expect(int(taken) - int(expected[1]) <= 64 + 32, "over the cap", output)


def wrapper_copes(program: Program, situations: dict[str, list[str]]) -> None:
    app = program.build_split()
    complaints = []
    for situation, choices in situations.items():
        try:
            output = program.run([app, situation], KSPLIT_LOG="1")
            found = re.findall(r"(?m)^ksplit: \w+: (.*)$", output)
            expect(len(found) == len(choices)
                   and all(map(str.__contains__, found, choices)),
                   f"{situation}: expected {choices[:9]}", output[-2000:])
        except Failure as failure:
            complaints.append(str(failure))
    expect(not complaints, "the wrapper failed", "\n".join(complaints))


def checks_itself(program: Program) -> None:
    """The program exits with 0 if it got the original's result."""
    text = (program.root / program.name).read_text()
    flags = shlex.split(" ".join(re.findall(r"// FLAGS: (.*)", text)))
    is_aimed = any(each.startswith(("-gencode", "-arch")) for each in flags)
    flags = (FLAGS[:1] if is_aimed else FLAGS) + flags
    program.run([str(program.ksplit), "split", program.name, "--force",
                 "--in-place", "--", *flags])
    program.run(["nvcc", *flags, program.name, "-o", "app"])
    output = program.run(["./app"], KSPLIT_LOG="1")
    expected = ORIGINALS.get(Path(program.name).stem, ": split,")
    expect(expected in output, f"expected '{expected}'", output)


def notices_edit(program: Program, script: str = "",
                 flags: Sequence[str] = ()) -> None:
    program.tool("split", ["--in-place"])
    program.run(["sed", "-i", f"1,/Generated by ksplit/{{{script}}}",
                 program.name])
    output = program.run([program.build(*flags)])
    expect(output.count("the stages are stale") == 1, "no word of it", output)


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
    # The longest come first.
    tuning_tests: dict[str, Test] = {
        "choice": tunes,
        "mismatch": partial(tuning_survives, script=DROP_SAVE),
        "crash": partial(tuning_survives, script=TRAP),
        "steps": runs_in_steps,
        "mpi": runs_under_mpi,
    }
    tests = {f"tune/{name}": (EXAMPLES / "marked.cu", test)
             for name, test in tuning_tests.items()}
    tests["tune/variants"] = (EXAMPLES / "arm_chain.cu", tunes_variants)
    tests["tune/threshold"] = (HERE / "directions.cu",
                               tuned_plan_serves_smaller_grids)
    for name, wanted in (("uneven_trips", "regroup: sort"),
                         ("bounded_array", "layers == 32"),
                         ("pair_sum", "team:")):
        tests[f"tune/{name}"] = (WORKLOADS / f"{name}.cu",
                                 partial(tunes_to, wanted=wanted))
    for name, test in cell_tests.items():
        tests[f"cell_model/{name}"] = (CELL_MODEL, test)
    for name, situations in (("runtime", CHOICES), ("alone", LONE_CHOICES)):
        tests[name] = (HERE / "runtime.cu",
                       partial(wrapper_copes, situations=situations))
    for trouble in ANSWERS:
        tests[f"trouble/{trouble}"] = (HERE / "troubles.cu",
                                       partial(explains, trouble=trouble))
    for source in sorted((INPUTS / "faults").glob("*.cu")):
        tests[f"faults/{source.stem}"] = (source, checks_itself)
    tests["stale/edit"] = (
        INPUTS / "stale" / "edit_body.cu",
        partial(notices_edit, script="s/\\] = 111111/] = 555555/"))
    tests["stale/macro"] = (INPUTS / "stale" / "other_define.cu",
                            partial(notices_edit, flags=["-DSTEPS=8"]))
    tests.update(verdicts.all_tests())
    tests.update(builds.all_tests())
    tests["linked"] = (INPUTS / "linked", links)
    tests["common_arrays"] = (INPUTS / "plans", shares_arrays)
    tests["copied"] = (INPUTS / "copied", copies_callees)
    tests["settings"] = (
        INPUTS / "plans" / "settings.cu",
        partial(validates, options=["--plan", "settings.yaml"]))
    tests["stack_arrays"] = (EXAMPLES / "stack_arrays.cu",
                             partial(validates, options=["--kernel=tiled"]))
    tests["local_table"] = (WORKLOADS / "local_table.cu", validates)
    tests["adaptive"] = (WORKLOADS / "divergent_switch.cu", adapts)
    tests["struct-sums"] = (HERE / "struct_sums.cu", sums_are_noise)
    tests["staging"] = (INPUTS / "validation" / "staging.cu", validates)
    tests["huge"] = (HERE / "huge.cu", huge_grid_fits)
    tests["modern/capped"] = (INPUTS / "modern", caps_need_no_cut)
    tests["modern/thrust"] = (INPUTS / "modern" / "thrust_forms.cu",
                              thrust_agrees)
    tests["modern/polling"] = (INPUTS / "modern" / "polling_executor.cu",
                               poller_launches)
    for name in ("composed_executor", "seeded_in_kernel"):
        tests[f"modern/{name}"] = (INPUTS / "modern" / f"{name}.cu", validates)
    tests["sliced-capture"] = (HERE / "runtime.cu", sliced_capture_fails)
    for name, test in (("wide_blocks", wide_blocks_launch),
                       ("large_arrays", large_arrays_fit),
                       ("long_running", slices_agree)):
        tests[name] = (EXAMPLES / f"{name}.cu", test)
    for source in (INPUTS / "cuts" / "shared.cu", EXAMPLES / "histogram.cu",
                   INPUTS / "cuts" / "shared_tables.cu",
                   INPUTS / "cuts" / "sorted.cu",
                   INPUTS / "cuts" / "teams.cu"):
        for tool in ("racecheck", "synccheck"):
            tests[f"{tool}/{source.stem}"] = (source,
                                              partial(is_clean, tool=tool))
    for name, script in (("save", DROP_SAVE), ("frame", PERMUTE_FRAME)):
        tests[f"sabotage/{name}"] = (INPUTS / "cuts" / "carried.cu",
                                     partial(notices, script=script))
    schedules = [EXAMPLES / f"{name}.cu" for name in
                 ("modes", "materials", "transport", "histogram", "unrolled",
                  "arm_chain")]
    schedules.append(INPUTS / "dispatch" / "selectors.cu")
    for source in [*sorted((INPUTS / "cuts").glob("*.cu")), *schedules]:
        tests[f"validate/{source.stem}"] = (source, validates)
        tests[f"memcheck/{source.stem}"] = (source, is_clean)
    return tests


def attempt(ksplit: Path, source: Path, test: Test) -> tuple[str, str]:
    """Returns how it ended, and why."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder) / "root"
        shutil.copytree(source.parent, root)
        try:
            test(Program(ksplit, root, source.name))
        except (Failure, OSError, subprocess.TimeoutExpired) as failure:
            return "FAILED", f": {failure}"
        except Skipped as lack:
            return "skipped", f": {lack}"
    return "passed", ""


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

    endings: Counter[str] = Counter()
    for is_alone in (False, True):
        with ThreadPoolExecutor(1 if is_alone else options.jobs) as pool:
            names = {
                pool.submit(attempt, options.ksplit.resolve(), *test): name
                for name, test in tests.items()
                if name.startswith(LONE_TESTS) == is_alone}
            for done in as_completed(names):
                ending, cause = done.result()
                endings[ending] += 1
                print(f"{ending} {names[done]}{cause}", flush=True)
    print(", ".join(f"{count} {ending}" for ending, count in endings.items()))
    return 1 if endings["FAILED"] else 0


if __name__ == "__main__":
    sys.exit(main())
