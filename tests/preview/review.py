#!/usr/bin/env python3
"""Drives `ksplit split --interactive` through a pseudo-terminal."""

import os
import pty
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

KSPLIT = str(Path(sys.argv.pop(1)).resolve())
INPUTS = Path(__file__).resolve().parents[2] / "test-inputs"
FLAGS = ["--force", "--", "-arch=sm_90"]
KERNEL = """__global__ void NAME(float *data) {
  float x = sinf(data[threadIdx.x]);
  // ksplit: cut
  float y = expf(x);
  float z = logf(y + x);
  data[threadIdx.x] = z;
}
void start_NAME(float *data) { NAME<<<1, 32>>>(data); }
"""
SORTED = """__global__ void walk(const int *lengths, float *data, int rounds) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int trips = lengths[i] * rounds;
  // ksplit: sort trips
  float x = data[i];
  x = x * x + 1;
  for (int k = 0; k < trips; ++k)
    x = x * 0.5f + k;
  data[i] = x;
}
void start(int *lengths, float *data) { walk<<<64, 64>>>(lengths, data, 3); }
"""
FILES = {"a.cu": ["one", "two"], "b.cu": ["three"]}


class Review(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.root)
        for name, kernels in FILES.items():
            (self.root / name).write_text(
                "".join(KERNEL.replace("NAME", each) for each in kernels))

    def start(self, path: str = ".", *options: str, **settings: str) -> str:
        self.process, self.terminal = pty.fork()
        if self.process == 0:
            os.chdir(self.root)
            os.execve(KSPLIT, [KSPLIT, "split", path, "--interactive",
                               *options, *FLAGS],
                      {**os.environ, "PAGER": "cat", "TERM": "xterm",
                       "NO_COLOR": "1", **settings})
        self.addCleanup(os.close, self.terminal)
        return self.read()

    def read(self) -> str:
        """Up to the next question, or the end."""
        seen = b""
        while not seen.removesuffix(b"\033[0m").endswith(b"]? "):
            self.assertTrue(select.select([self.terminal], [], [], 300)[0])
            try:
                seen += os.read(self.terminal, 65536)
            except OSError:
                break
        return seen.decode()

    def press(self, *lines: str) -> str:
        for line in lines:
            os.write(self.terminal, f"{line}\n".encode())
            seen = self.read()
        return seen

    def status(self) -> int:
        return os.waitstatus_to_exitcode(os.waitpid(self.process, 0)[1])

    def text(self) -> str:
        return "".join((self.root / name).read_text() for name in FILES)

    def split_kernels(self) -> list[str]:
        return [name for kernels in FILES.values() for name in kernels
                if f"{name}_split(" in self.text()]

    def finish(self, *lines: str) -> list[str]:
        self.press(*lines)
        self.assertEqual(self.status(), 0)
        return self.split_kernels()

    def test_shows_the_figures_and_the_diff(self) -> None:
        shown = self.start()
        for text in ["2 files read", "registers", "occupancy", "stage 2",
                     "4 B a thread: x", "predicted", "+void start_one",
                     "(1/3) Split one"]:
            self.assertIn(text, shown)
        self.assertNotIn("\033", shown)
        self.assertNotIn("two_split", shown)
        self.assertIn("go back", self.press("?"))
        self.assertRegex(self.press("l"), r"stage 2\s+\d+ +4 +float y")
        self.assertEqual(self.finish("q"), [])

    def test_colours_and_pages(self) -> None:
        shown = self.start(NO_COLOR="", PAGER="sed s/^/paged:/")
        self.assertIn("paged:\033[32m+#include", shown)
        self.assertEqual(self.finish("q"), [])

    def test_writes_only_at_the_end(self) -> None:
        self.start()
        self.press("y", "n", "y")
        self.assertEqual(self.split_kernels(), [])
        self.assertEqual(self.finish("n"), ["one", "three"])
        self.assertFalse((self.root / "ksplit.plan.yaml").exists())

    def test_keeps_an_edit_made_during_the_review(self) -> None:
        self.start()
        self.assertEqual(self.finish("y", "q", "n"), ["one"])
        self.start()
        source = self.root / "a.cu"
        edited = source.read_text().replace("// From line", "// From my line")
        source.write_text(edited)
        self.assertIn("has changed since ksplit read it",
                      self.press("n", "q", "n"))
        self.assertEqual(self.status(), 1)
        self.assertIn("this generated code has been edited",
                      self.start("a.cu"))
        self.assertEqual(self.status(), 1)
        self.assertEqual(source.read_text(), edited)

    def test_answers_for_a_whole_file(self) -> None:
        self.start()
        self.assertEqual(self.finish("a", "d", "n"), ["one", "two"])
        self.start()
        self.assertEqual(self.finish("d", "a", "n"), ["three"])

    def test_quitting_keeps_what_was_accepted_now_or_before(self) -> None:
        self.start()
        self.assertEqual(self.finish("y", "q", "n"), ["one"])
        self.start()
        self.assertEqual(self.finish("q"), ["one"])

    def test_goes_back(self) -> None:
        self.start()
        self.assertIn("Split one", self.press("y", "k"))
        self.assertEqual(self.finish("n", "y", "q", "n"), ["two"])

    def test_an_interrupt_or_the_end_of_input_writes_nothing(self) -> None:
        for key, status in [(b"\3", -signal.SIGINT), (b"\4", 1)]:
            self.start()
            self.press("y")
            os.write(self.terminal, key)
            self.read()
            self.assertEqual(self.status(), status)
            self.assertEqual(sorted(os.listdir(self.root)), list(FILES))
            self.assertEqual(self.split_kernels(), [])

    def test_keeps_an_edit_made_meanwhile(self) -> None:
        self.start()
        (self.root / "a.cu").write_text("// Rewritten.\n")
        self.assertIn("has changed since", self.press("a", "a", "n"))
        self.assertEqual(self.status(), 1)
        self.assertEqual(self.split_kernels(), [])

    def test_changes_cuts_and_saves_them(self) -> None:
        self.start()
        self.assertIn("only cut", self.press("- 1"))
        self.assertIn("no statement", self.press("+ 99"))
        self.assertIn("chain of 3 stages", self.press("+ 6"))
        self.assertIn("4 B a thread: z", self.press("- 1"))
        self.assertIn("before a.cu:5", self.press("m 1 a.cu:5"))
        self.assertEqual(self.finish("y", "n", "q", "y"), ["one"])
        self.assertIn("from a.cu:5", self.ksplit("report", "a.cu").stdout)
        self.assertIn("two: left alone: its plan", self.ksplit(
            "split", "a.cu", "--diff").stderr)

    def test_takes_another_candidate(self) -> None:
        for name in ["call_chain.cu", "harness.cuh", "routines.cuh"]:
            shutil.copy(INPUTS / "workloads" / name, self.root)
        first = self.start("call_chain.cu").split("ptxas")[1]
        self.assertNotEqual(self.press("c").split("ptxas")[1], first)
        self.finish("q")

    def saved_plan(self) -> str:
        """Accepts the one kernel."""
        self.finish("y", "y")
        text = (self.root / "ksplit.plan.yaml").read_text()
        return " ".join(text.replace("'", "").split())

    def test_keeps_a_sort_as_its_cut_moves(self) -> None:
        (self.root / "walk.cu").write_text(SORTED)
        self.assertIn("before walk.cu:5, sorting by trips",
                      self.start("walk.cu"))
        self.assertNotIn("cut 2", self.press("+ 5"))
        self.assertRegex(self.press("+ 9"), r"cut 2 +before walk.cu:9\s")
        self.assertIn("ksplit-sort", self.press("+ 3"))
        self.assertIn("'trips'", self.press("m 1 3"))
        self.assertIn("before walk.cu:7, sorting by trips",
                      self.press("m 1 7"))
        self.assertIn("before: walk+6 regroup: sort by: - trips",
                      self.saved_plan())
        self.assertIn("sort of 3; by trips",
                      self.ksplit("report", "walk.cu").stdout)

    def test_changes_the_cuts_of_all_constants_at_once(self) -> None:
        (self.root / "walk.cu").write_text(SORTED)
        shown = self.start("walk.cu", "--assume", "rounds == 3")
        self.assertIn("rounds == 3", shown)
        self.assertNotIn("cut 2", shown)
        self.press("m 1 7")
        plan = self.saved_plan()
        self.assertEqual(plan.count("before: walk+6 regroup: sort"), 2)
        self.assertEqual(plan.count("assume:"), 1)

    def test_keeps_constants_with_or_without_a_cut(self) -> None:
        (self.root / "walk.cu").write_text(SORTED.replace("ksplit: ", ""))
        self.start("walk.cu", "--assume", "rounds == 3")
        while "cut 1" in self.press("p"):
            self.assertNotIn("error", self.press("- 1"))
        self.assertIn("2 variants", self.press("+ 7"))
        self.assertIn("1 variant for constant", self.press("- 1"))
        plan = self.saved_plan()
        self.assertIn("assume: rounds == 3", plan)
        self.assertNotIn("cuts", plan)
        self.assertIn("The kernel where rounds == 3.",
                      (self.root / "walk.cu").read_text())

    def ksplit(self, *words: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([KSPLIT, *words, *FLAGS[1:]], cwd=self.root,
                              text=True, capture_output=True, check=False)

    def test_names_what_to_use_with_no_terminal(self) -> None:
        done = self.ksplit("split", ".", "--interactive")
        self.assertEqual(done.returncode, 2)
        self.assertIn("use --diff", done.stderr)


if __name__ == "__main__":
    unittest.main()
