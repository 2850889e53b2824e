#!/usr/bin/env python3
"""Compares the whole output of `ksplit split` with the stored one.

`split` compiles what it prints. With --refresh, the output is stored instead.
"""

import argparse
import difflib
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
INPUTS = HERE.parent.parent / "test-inputs"
# Seals differ from one nvcc to the next, and the checksum covers them.
VARYING = re.compile(r"(?<=0x)[0-9a-f]{16}\b|(?<=Checksum )[0-9a-f]+")


def output_for(ksplit: Path, expected: Path) -> str:
    """expected/FOLDER/NAME.diff is for test-inputs/FOLDER/NAME.cu."""
    # The planner's own choice would depend on nvcc's figures.
    plan = expected.with_suffix(".yaml")
    done = subprocess.run(
        [ksplit.resolve(), "split", f"{expected.stem}.cu", "--force", "--diff",
         *[f"--plan={plan}"] * plan.exists(), "--", "-std=c++17", "-O3",
         "-arch=sm_90"], cwd=INPUTS / expected.parent.name, check=False,
        encoding="utf-8", capture_output=True)
    if done.returncode != 0 or "[ksplit-unfollowed]" in done.stderr:
        sys.exit(done.stderr)
    files = re.split(r"(?m)^(?=--- (?:a/|/dev/null))", done.stdout)
    return VARYING.sub("...", "".join(
        each for each in files if "+++ b/ksplit_runtime/" not in each))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ksplit", type=Path)
    parser.add_argument("expected", type=Path, nargs="*",
                        default=sorted(HERE.glob("*/*.diff")))
    parser.add_argument("--refresh", action="store_true")
    options = parser.parse_intermixed_args()
    status = 0
    for expected in (each.resolve() for each in options.expected):
        found = output_for(options.ksplit, expected)
        if options.refresh:
            expected.write_text(found, encoding="utf-8")
        elif found != (stored := expected.read_text(encoding="utf-8")):
            status = 1
            sys.stdout.writelines(difflib.unified_diff(
                stored.splitlines(True), found.splitlines(True),
                str(expected), "found"))
    return status


if __name__ == "__main__":
    sys.exit(main())
