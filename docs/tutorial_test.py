"""Runs the tutorial's commands in an empty folder: tutorial_test.py PROGRAM, from the project root.

The lines of each `text` block have to be among those that the commands before it print, in order.
"""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = Path(sys.argv.pop()).resolve()
STEP = re.compile(r"^```sh\n(.*?)^```$.*?^```text\n(.*?)^```$", re.MULTILINE | re.DOTALL)


class Tutorial(unittest.TestCase):
    def test_each_command_prints_what_the_page_shows(self):
        page = Path("docs/proving.md").read_text(encoding="utf-8")
        steps = STEP.findall(page)
        self.assertEqual(len(steps), page.count("```sh"))
        path = f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}"
        codes = []
        with tempfile.TemporaryDirectory() as folder:
            for commands, shown in steps:
                run = subprocess.run(["bash", "-c", commands], cwd=folder, env={"PATH": path},
                                     capture_output=True, text=True, check=False)
                self.assertEqual(run.stderr, "")
                codes.append(run.returncode)
                printed = iter(run.stdout.splitlines())
                for line in shown.splitlines():
                    self.assertTrue(line in printed, f"{line!r} is not next in:\n{run.stdout}")
        self.assertEqual(codes, [1, 1, 1, 0, 0])


if __name__ == "__main__":
    unittest.main()
