#!/usr/bin/env python3
"""Opens `ksplit report --format html` in Chromium, and asks what it shows."""

import html
import json
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

KSPLIT = Path(sys.argv.pop(1)).resolve()
WORKLOADS = Path(__file__).resolve().parents[2] / "test-inputs" / "workloads"
BROWSER = shutil.which("chromium")
MARKUP = "</td></pre><script>document.title = 'ran'</script><img src=x> &amp;"
QUESTIONS = """<script>
const all = selector => [...document.querySelectorAll(selector)];
document.body.dataset.answers = JSON.stringify({
  title: document.title,
  foreign: all('script, img, link, [src]').length - 1,
  ranking: all('.ranking a').map(link => [
    link.innerText, document.querySelector(link.hash + ' h2').innerText]),
  rows: all('#kernel-1 .source tr').map(row => [
    row.lastElementChild.textContent,
    row.querySelector('.live')?.getBoundingClientRect().width ?? 0]),
  added: all('ins').map(line => line.textContent),
});
</script>"""


def ask_browser(folder: Path) -> Any:
    for name in ["harness.cuh", "routines.cuh"]:
        shutil.copy(WORKLOADS / name, folder)
    (folder / "<i>.cu").write_bytes(
        b"__global__ void light(int *x) { *x = 0; /* \xe9 */ }\n" +
        (WORKLOADS / "call_chain.cu").read_bytes().replace(
            b"refined;", f"refined; // {MARKUP}".encode()))
    page = subprocess.check_output(
        [KSPLIT, "report", ".", "--format", "html", "--", "-arch=sm_90"],
        cwd=folder, encoding="utf-8")
    (folder / "page.html").write_text(page + QUESTIONS, encoding="utf-8")
    shown = subprocess.check_output(
        [str(BROWSER), "--headless", "--no-sandbox", "--dump-dom",
         "--disable-background-networking", f"--user-data-dir={folder}/user",
         (folder / "page.html").as_uri()],
        encoding="utf-8", stderr=subprocess.DEVNULL, timeout=120)
    answers, = re.findall('data-answers="([^"]*)"', shown)
    return json.loads(html.unescape(answers))


class Page(unittest.TestCase):
    shown: Any

    @classmethod
    def setUpClass(cls) -> None:
        with tempfile.TemporaryDirectory() as folder:
            cls.shown = ask_browser(Path(folder))

    def index_of(self, text: str) -> int:
        return next(index for index, (line, _) in enumerate(self.shown["rows"])
                    if text in line)

    def test_ranks_the_kernels_and_links_to_them(self) -> None:
        self.assertEqual(self.shown["ranking"],
                         [["callChain"] * 2, ["light"] * 2])

    def test_plots_the_live_state_beside_the_source(self) -> None:
        rows = self.shown["rows"]
        self.assertGreater(rows[self.index_of("double solved")][1], 200)
        self.assertTrue(0 < rows[self.index_of("double located")][1] < 30)
        self.assertGreater(rows[self.index_of("residual += ")][1], 200)

    def test_marks_the_cuts(self) -> None:
        self.assertEqual(self.index_of("cut: stage 2") + 1,
                         self.index_of("double solved"))

    def test_shows_source_as_text(self) -> None:
        self.assertEqual(self.shown["title"], "ksplit report")
        self.assertEqual(self.shown["foreign"], 0)
        self.assertTrue(any(MARKUP in line for line, _ in self.shown["rows"]))
        self.assertTrue(any(MARKUP in line for line in self.shown["added"]))


if __name__ == "__main__":
    if not BROWSER:
        print("skipped: there is no chromium")
        sys.exit(77)
    unittest.main()
