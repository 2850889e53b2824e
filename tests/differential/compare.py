#!/usr/bin/env python3
"""Splits a CUDA program, and compares both versions on the CPU executor.

Every kernel in the program must split, or else those that its `// Splits:`
lines name. With --sabotage the split is damaged first, and the comparison must
notice.
"""

import argparse
import difflib
import re
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

import executor
from executor import Failure, Result

# Each replaces the first match in the split file, so it harms one stage.
SABOTAGE = {
    "save": (r"(?m)^.*\.save\(.*$", ""),
    "lane": (r"\.save\((\w+),", r".save(\1 ^ 1,"),
    "frame": (r"\bframe(\.\w+\.save\()", r"frames[(&frame - frames) ^ 1]\1"),
    # Of a team: its order, and the test that keeps its iterations apart.
    "turns": (r"\.enters\(turn,", ".enters(turn ^ 1,"),
    "check": (r"(?m)^.*\.requireNonZero\(.*$", ""),
}
# Frames differ in size, so no one cap gives every kernel several batches.
SCRATCH_MB = [2.0 ** -power for power in range(-3, 14)]

KERNEL = re.compile(
    r"__global__\s+void\s+"
    r"(?:__launch_bounds__\([^)]*\)\s*|BOUNDS )?(\w+)")
LISTED = re.compile(r"// Splits: (.*)")
LOCAL_INCLUDE = re.compile(r'#include "([^"]+)"')


def copy_with_includes(source: Path, copy: Path) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, copy)
    for name in LOCAL_INCLUDE.findall(source.read_text()):
        copy_with_includes(source.parent / name, copy.parent / name)


def kernels_in(tree: Path) -> set[str]:
    texts = [path.read_text() for path in tree.rglob("*.cu*")]
    listed = {name for text in texts for line in LISTED.findall(text)
              for name in re.split(r"(?<!,) ", line)}
    return listed or {name for text in texts for name in KERNEL.findall(text)}


def sabotage(path: Path, kind: str) -> None:
    pattern, replacement = SABOTAGE[kind]
    text, count = re.subn(pattern, replacement, path.read_text(), count=1)
    if count == 0:
        raise Failure(f"the split has no match for {pattern}")
    path.write_text(text)


def check_same(expected: Result, found: Result, label: str) -> None:
    if found.status != 0:
        raise Failure(f"{label} exited with {found.status}:\n{found.log}")
    if found.output != expected.output:
        lines = difflib.unified_diff(expected.output, found.output,
                                     "original", label, n=0, lineterm="")
        raise Failure("\n".join([*list(lines)[:60], found.log]))


def check_ran_split(kernels: set[str], log: str) -> None:
    if not kernels:
        raise Failure("the program has no kernel")
    for name in sorted(kernels):
        whole = rf"\b{re.escape(name)}(?!\w)"
        if not re.search(rf"(?m)^ksplit: .*{whole}.*: split,", log):
            raise Failure(f"{name} never ran split:\n{log}")
    # Some inputs pass arguments that no stage fits, on purpose.
    if re.search(r": original, as (?!the arguments)", log):
        raise Failure(f"a launch ran the original:\n{log}")


def check_batches(expected: Result, split: Path, arguments: list[str]) -> bool:
    """Returns whether any launch ran in several batches."""
    batched = False
    for cap in SCRATCH_MB:
        found = executor.run(split, arguments, KSPLIT_SCRATCH_MB=str(cap))
        # A plan with no fallback fails once one block exceeds the cap.
        if "cannot run, as there is no scratch memory" in found.log:
            break
        check_same(expected, found, f"split with KSPLIT_SCRATCH_MB={cap}")
        batched = batched or " batches" in found.log
        if re.search(r"in \d\d+ batches", found.log):
            break
    return batched


def compare(options: argparse.Namespace, work: Path) -> None:
    arguments: list[str] = options.args.split()
    original, split = work / "original", work / "split"
    sources = [options.source, *options.linked]
    names = [str(each.relative_to(options.root or options.source.parent))
             for each in sources]
    for source, name in zip(sources, names):
        copy_with_includes(source, original / name)
    executor.execute(
        [str(options.ksplit.absolute()), "split", *names, "--root", ".",
         "--out", str(split), "--force", *shlex.split(options.flags), "--",
         "-std=c++17", "-arch=sm_90", "--extended-lambda",
         *["-rdc=true"] * (len(names) > 1)],
        original)
    if options.sabotage:
        sabotage(split / names[0], options.sabotage)

    library = ([options.library.absolute()] if options.library
               else executor.build_library(work))
    expected = executor.run(executor.build(original, names, library),
                            arguments)
    if expected.status != 0 or not expected.output:
        raise Failure(f"the original does not run:\n{expected.log}")
    program = executor.build(split, names, library)
    found = executor.run(program, arguments)
    if "launchInTeams" in (split / names[0]).read_text():
        if not options.sabotage:
            check_same(expected, found, "split")
        found = executor.run(program, arguments, EXECUTOR_BACKWARDS="1")
    if options.sabotage:
        if found.status == 0 and found.output == expected.output:
            raise Failure("the sabotage went unnoticed")
        return
    check_same(expected, found, "split")
    check_ran_split(kernels_in(original), found.log)
    batched = check_batches(expected, program, arguments)
    if not batched and not options.may_carry_nothing:
        raise Failure("no launch ran in several batches")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ksplit", type=Path)
    parser.add_argument("source", type=Path)
    parser.add_argument("linked", type=Path, nargs="*", help="more sources")
    parser.add_argument("--root", type=Path,
                        help="holds all that the sources include")
    parser.add_argument("--args", default="", help="for the program")
    parser.add_argument("--flags", default="", help="for ksplit")
    parser.add_argument("--sabotage", choices=SABOTAGE)
    parser.add_argument("--may-carry-nothing", action="store_true",
                        help="accept a split with no frame, and so no batches")
    parser.add_argument("--library", type=Path,
                        help="the executor, if it is already built")
    parser.add_argument("--keep", type=Path, metavar="FOLDER",
                        help="work in this new folder, and keep it")
    options = parser.parse_args()
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists")
    with tempfile.TemporaryDirectory() as temporary:
        try:
            compare(options, Path(options.keep or temporary).resolve())
        except Failure as failure:
            print(f"{options.source}: {failure}", file=sys.stderr)
            return 1
    print(f"{options.source}: passed")
    return 0


if __name__ == "__main__":
    sys.exit(main())
