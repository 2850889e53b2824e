#!/usr/bin/env python3
"""nvcc for random kernels on the CPU executor, which runs none of its output.

It compiles nothing, and gives each kernel and stage figures that follow from
its name, for the planner to choose by. All else goes to the nvcc in REAL_NVCC.
"""

import os
import re
import sys
import zlib
from pathlib import Path

PARAMETERS = "PKjPjS{0}_S{0}_ii7Optionsj4Pair"


def symbols_in(text: str) -> list[str]:
    symbols = [
        f"_Z{len(name)}{name}" + ("IiEv" + PARAMETERS.format(2) if is_template
                                  else PARAMETERS.format(1))
        for is_template, name in re.findall(
            r"(template <class T> )?__global__ void (kernel\d+)\(", text)]
    return symbols + [
        f"_ZN{len(space)}{space}{len(stage)}{stage}Ev" for space, stage
        in re.findall(r"\(const void \*\)::(\w+)::(\w+)", text)]


def main() -> None:
    words = sys.argv[1:]
    if "--dryrun" in words or not {"-c", "-cubin"} & set(words):
        os.execv(os.environ["REAL_NVCC"], [os.environ["REAL_NVCC"], *words])
    source = next(word for word in words if word.endswith(".cu"))
    for symbol in symbols_in(Path(source).read_text()):
        # The kernel is heavy, so that any stage may be a gain.
        registers = (zlib.crc32(symbol.encode()) % 64
                     + (16 if symbol.startswith("_ZN") else 96))
        print(f"ptxas info    : Compiling entry function '{symbol}'\n"
              f"ptxas info    : Used {registers} registers")


if __name__ == "__main__":
    main()
