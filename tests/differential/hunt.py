#!/usr/bin/env python3
"""Splits random kernels, and compares each with its original.

A seed gives one kernel, so `--first SEED --count 1 --keep FOLDER` shows it.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import executor
import random_callables
from executor import Failure
from random_kernels import Writer, write_plans, write_program
from random_teams import TeamWriter

SOURCE = "random.cu"
FLAGS = ["-std=c++17", "-arch=sm_90", "-fmad=false", "--extended-lambda",
         "-w"]
IMITATIONS = (Path(__file__).resolve().parents[2]
              / "test-inputs/cuts/include/imitations.cuh")
STAND_IN = Path(__file__).resolve().with_name("stand_in_nvcc.py")
# Clang takes a third of the time over the stages.
COMPILER = shutil.which("clang++-22") or "g++"
WAITS = "waits refused"
TABLES = "regrouped with a shared table"
SETTINGS = [{"KSPLIT_SCRATCH_MB": "256"},
            {"KSPLIT_SCRATCH_MB": "0.008", "EXECUTOR_BACKWARDS": "1"}]


def shape_of(plan: dict[str, Any]) -> str:
    """Its schedule, and what it combines that with."""
    stages = plan["stages"]
    mappings = {stage["mapping"] for stage in stages}
    if plan["schedule"] == "dispatch" and len(stages) > len(plan["variants"]):
        return "dispatch with cuts"
    if plan["schedule"] == "queue" and "grid" in mappings:
        return "queue with chain"
    return str(plan["schedule"])


@dataclass(frozen=True)
class Hunter:
    ksplit: Path
    # Empty for the GPU.
    library: list[Path]
    has_real_nvcc: bool
    writer: type[Writer]
    has_callables: bool

    def split(self, seeds: range, folder: Path) -> Counter[str]:
        """Returns how many kernels had each schedule or refusal."""
        kernels = [self.writer(seed).write() for seed in seeds]
        root = folder / "root"
        root.mkdir(parents=True)
        prelude = ""
        if self.has_callables:
            kernels = list(map(random_callables.as_callable, kernels))
            prelude = random_callables.PRELUDE
            shutil.copy(IMITATIONS, root)
        (root / SOURCE).write_text(prelude + write_program(kernels))
        (root / "ksplit.plan.yaml").write_text(write_plans(kernels, SOURCE))
        common = [SOURCE, "--force", "-j1", "--", *FLAGS]
        settings = {"KSPLIT_CACHE_DIR": str(folder / "cache")}
        if not self.has_real_nvcc:
            nvcc = os.environ.get("CUDACXX", "nvcc")
            settings.update(CUDACXX=str(STAND_IN),
                            REAL_NVCC=shutil.which(nvcc) or nvcc)
        report = subprocess.run(
            [self.ksplit, "report", "--format=json", *common], cwd=root,
            text=True, capture_output=True, check=False,
            env={**os.environ, **settings})
        if report.returncode not in (0, 1) or not report.stdout:
            raise Failure(f"report failed:\n{report.stderr}")
        (folder / "messages").write_text(report.stderr)
        counts: Counter[str] = Counter()
        chosen = []
        waiting = {each.name for each in kernels if each.waits}
        overloaded = {each.name for each in kernels if each.has_late_overload}
        tabled = {each.name for each in kernels if each.has_shared_table}
        for each in json.loads(report.stdout)["kernels"]:
            name = re.split(r"<|::|_Work", each["name"])[0]
            if name in waiting:
                if each["split"] or not each["refusal"]:
                    raise Failure(f"{each['name']} waits, and is not refused")
                counts[WAITS] += 1
            elif each["split"]:
                counts[shape_of(each["plan"])] += 1
                counts[TABLES] += (name in tabled and each["plan"][
                    "schedule"] in ("queue", "sort"))
                chosen.append(f"--kernel={each['name']}")
            elif not each["refusal"]:
                counts["no plan"] += 1
            elif each["refusal"]["name"] in ("stage", "internal", "parse") or (
                    each["refusal"]["name"] == "meaning"
                    and name not in overloaded):
                raise Failure(f"{each['name']}: {each['reason']}")
            else:
                counts[f"refused ({each['refusal']['name']})"] += 1
        if chosen:
            executor.execute([str(self.ksplit), "split", "--out=../split",
                              *chosen, *common], root, **settings)
        else:
            shutil.copytree(root, folder / "split")
        shutil.rmtree(folder / "cache", ignore_errors=True)
        return counts

    def build(self, seeds: range, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        counts = self.split(seeds, folder)
        if self.library:
            executor.build(folder / "split", [SOURCE], self.library,
                           COMPILER).rename(folder / "app")
        else:
            # The stand-in makes no machine code, and so no seals.
            trust = ["-DKSPLIT_TRUST_STAGES"] * (not self.has_real_nvcc)
            executor.execute(["nvcc", *FLAGS, *trust, f"split/{SOURCE}", "-o",
                              "app"], folder)
        (folder / "counts").write_text(json.dumps(counts))


def compare(program: Path) -> int:
    """Returns how many kernels ran split."""
    expected = executor.run(program, [], KSPLIT_DISABLE="1")
    if expected.status != 0 or not expected.output:
        raise Failure(f"the originals do not run:\n{expected.log[-999:]}")
    ran: set[str] = set()
    for settings in SETTINGS:
        found = executor.run(program, [], **settings)
        if found.status != 0:
            raise Failure(f"exited with {found.status}:\n{found.log[-999:]}")
        if wrong := set(found.output) ^ set(expected.output):
            names = sorted({line.split()[0] for line in wrong})
            raise Failure(f"with {settings} these differ: {' '.join(names)}")
        ran.update(re.findall(r"(?m)^ksplit: (\w+).*: split,", found.log))
    return len(ran)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ksplit", type=Path)
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--per-file", type=int, default=50)
    parser.add_argument("--gpu", action="store_true", help="of sm_90 or later")
    parser.add_argument("--teams", action="store_true",
                        help="kernels with loops that a team shares")
    parser.add_argument("--callables", action="store_true",
                        help="as lambdas and functors; implies --real-nvcc")
    parser.add_argument("--real-nvcc", action="store_true",
                        help="plan with nvcc's own figures, and seal")
    parser.add_argument("--least-share", type=float, default=0.7,
                        help="of the kernels with no wait, must run split")
    parser.add_argument("--build-only", action="store_true")
    parser.add_argument("--library", type=Path,
                        help="the executor, if it is already built")
    parser.add_argument("--keep", type=Path, metavar="FOLDER",
                        help="work here, and use programs that are built")
    parser.add_argument("-j", "--jobs", type=int,
                        default=len(os.sched_getaffinity(0)))
    return parser.parse_args()


def hunt(options: argparse.Namespace, work: Path) -> Counter[str]:
    work.mkdir(parents=True, exist_ok=True)
    hunter = Hunter(options.ksplit.resolve(),
                    [] if options.gpu else [options.library.resolve()]
                    if options.library else executor.build_library(work),
                    options.real_nvcc or options.callables,
                    TeamWriter if options.teams else Writer, options.callables)
    end = options.first + options.count

    def try_file(first: int) -> Counter[str]:
        folder = work / str(first)
        try:
            if not (folder / "counts").exists():
                hunter.build(range(first, min(first + options.per_file, end)),
                             folder)
            counts = Counter(json.loads((folder / "counts").read_text()))
            if not options.build_only:
                counts["ran split"] = compare(folder / "app")
            if not options.keep:
                shutil.rmtree(folder)
            return counts
        except (Failure, subprocess.TimeoutExpired) as failure:
            print(f"from seed {first}: {failure}", flush=True)
            return Counter({"failed files": 1})

    with ThreadPoolExecutor(options.jobs) as pool:
        return sum(pool.map(try_file, range(options.first, end,
                                            options.per_file)), Counter())


def main() -> int:
    options = parse_options()
    with tempfile.TemporaryDirectory() as temporary:
        counts = hunt(options, Path(options.keep or temporary).resolve())
    print(f"{options.count} kernels:",
          ", ".join(f"{name} {counts[name]}" for name in sorted(counts)))
    least = options.least_share * (options.count - counts[WAITS])
    if not options.build_only and counts["ran split"] < least:
        print(f"fewer than {options.least_share:.0%} ran split")
        return 1
    return 1 if counts["failed files"] else 0


if __name__ == "__main__":
    sys.exit(main())
