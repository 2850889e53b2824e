#!/usr/bin/env python3
"""Holds one page of the manual to what ksplit does.

The commands of an `sh` block are run, with no GPU. The lines of a `text` block
must be in what the block before it printed, but for their numbers. A ksplit
command in any other block must have options that ksplit takes. So must one in
a block of the README whose commands the tutorial runs too.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
INPUTS = REPOSITORY / "test-inputs"
BLOCK = re.compile(r"(?ms)^```(\w*)\n(.*?)^```$")
LINK = re.compile(r"\]\(([^)#]*)(?:#([^)]*))?\)")
# A diagnostic's name stands before its message, which has several words.
NOTHING_CHECKED = 3


class Failure(Exception):
    """What a test found wrong."""


def run(line: str, folder: Path) -> str:
    done = subprocess.run(line, shell=True, cwd=folder, text=True, check=False,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    needs_gpu = re.match(r"ksplit (validate|tune) (?!--help|--dump)", line)
    if done.returncode != (NOTHING_CHECKED if needs_gpu else 0):
        raise Failure(f"{line} exited with {done.returncode}:\n{done.stdout}")
    return done.stdout


def check_shown(lines: list[str], output: str) -> None:
    for line in lines:
        # Another nvcc gives other figures.
        parts = re.split(r"\d+|\.\.\.", line)
        if not re.search(".*".join(map(re.escape, parts)), output):
            raise Failure(f"'{line}' is not in:\n{output}")


def commands_in(block: str) -> set[str]:
    return {" ".join(line.partition(" #")[0].split())
            for line in block.splitlines()}


def run_by_tutorial() -> set[str]:
    text = (REPOSITORY / "docs" / "tutorial.md").read_text()
    return {each for language, block in BLOCK.findall(text)
            if language == "sh" for each in commands_in(block)}


def check_blocks(text: str, folder: Path, run_elsewhere: set[str]) -> None:
    output = ""
    for language, block in BLOCK.findall(text):
        lines = block.splitlines()
        if language == "sh" and not commands_in(block) <= run_elsewhere:
            output = "".join(run(line, folder) for line in lines)
        elif language == "text":
            check_shown(lines, output)
        else:
            for line in lines:
                if re.match(r"ksplit \w+ +(?! |PATH)", line):
                    run(re.sub(r"\w+ \w+", r"\g<0> --dump-config", line,
                               count=1), folder)


def check_links(page: Path) -> None:
    for name, anchor in LINK.findall(BLOCK.sub("", page.read_text())):
        target = page.parent / name if name else page
        if not target.exists():
            raise Failure(f"there is no {name}")
        if anchor and anchor not in [
                re.sub(r"[^\w -]", "", each).lower().replace(" ", "-")
                for each in re.findall(r"(?m)^#+ (.*)", target.read_text())]:
            raise Failure(f"{target.name} has no heading {anchor}")


def check_listed(names: set[str], text: str) -> None:
    missing = [each for each in names if not re.search(rf"{each}\b", text)]
    if missing or len(names) < 20:
        raise Failure(f"of {len(names)} names, it lacks {sorted(missing)}")


def diagnostics() -> set[str]:
    table = REPOSITORY / "lib" / "support" / "Diagnostics.def"
    return {f"`{name}" for name in re.findall(r'"(.*)"', table.read_text())}


def options(folder: Path) -> set[str]:
    return {name for command in ("report", "split", "validate", "tune")
            for name in re.findall(r"(?m)^  (--[a-z-]+)",
                                   run(f"ksplit {command} --help", folder))
            if not name.startswith("--help")}


def lay_out(page: Path, folder: Path) -> None:
    if page.name == "trees.md":
        shutil.copytree(INPUTS / "trees" / "project", folder)
        shutil.copy(INPUTS / "workloads" / "routines.cuh", folder / "include")
        return
    for name in ("workloads", "examples", "modern"):
        shutil.copytree(INPUTS / name, folder, dirs_exist_ok=True)
    for name in ("copied", "cuts/include") * (page.name == "edits.md"):
        shutil.copytree(INPUTS / name, folder / name)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ksplit", type=Path)
    parser.add_argument("page", type=Path)
    given = parser.parse_args()
    programs = given.ksplit.resolve().parent
    os.environ.update(PATH=f"{programs}:{os.environ['PATH']}",
                      CMAKE_PREFIX_PATH=str(programs.parent),
                      CUDA_VISIBLE_DEVICES="")
    text = given.page.read_text()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary) / "root"
        lay_out(given.page, folder)
        try:
            check_links(given.page)
            check_blocks(text, folder, run_by_tutorial()
                         if given.page.name == "README.md" else set())
            if given.page.name == "diagnostics.md":
                check_listed(diagnostics(), text)
            if given.page.name == "commands.md":
                check_listed(options(folder), text)
        except Failure as failure:
            print(f"{given.page}: {failure}", file=sys.stderr)
            return 1
    print(f"{given.page}: passed")
    return 0


if __name__ == "__main__":
    sys.exit(main())
