"""Tests that a run removes the outputs of earlier runs, and never a file of the user's.

Run it from the project root, with the path of the program as its argument.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = str(Path(sys.argv.pop()).resolve())
QUICK = ["check", "corpus/examples/shop.yaml", "--changes", "1"]
HOLDS = [*QUICK, "--release", "ideal"]


def run(*words, **options):
    return subprocess.run([PROGRAM, *words], capture_output=True, text=True, check=False, **options)


class Outputs(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.out = self.folder / "out"
        self.first = self.out / "no-lost-wakeup-1.json"
        self.flags = ["--out", self.out, "--junit", self.out / "j.xml",
                      "--html", self.out / "p.html"]

    def names(self):
        return sorted(one.name for one in self.out.iterdir())

    def fill(self):
        """Leaves the outputs of a run with findings in the folder."""
        self.assertEqual(run(*QUICK, *self.flags).returncode, 1)
        self.assertLessEqual({self.first.name, "j.xml", "p.html"}, set(self.names()))

    def test_a_run_that_holds_leaves_no_finding_of_an_earlier_one(self):
        self.fill()
        self.assertEqual(run(*HOLDS, *self.flags).returncode, 0)
        self.assertEqual(self.names(), ["j.xml", "p.html"])

    def test_bad_input_and_bad_usage_leave_nothing_of_an_earlier_run(self):
        for words in (["check", "absent.yaml"], [*QUICK, "--changes", "-1"], [*QUICK, "--nope"],
                      ["fuzz", "--release", "0.1"], ["hunt", "S99"], ["prove", "Nope"]):
            with self.subTest(words):
                self.fill()
                self.assertEqual(run(*words, *self.flags).returncode, 2)
                self.assertEqual(self.names(), [])

    def test_a_run_that_is_killed_while_it_reads_leaves_nothing_of_an_earlier_one(self):
        self.fill()
        pipe = self.folder / "pipe"
        os.mkfifo(pipe)
        with subprocess.Popen([PROGRAM, "check", pipe, *self.flags]) as process, open(pipe, "w"):
            process.kill()
        self.assertEqual(self.names(), [])

    def test_a_users_files_and_edited_findings_stay_and_are_not_written_over(self):
        self.fill()
        theirs = {self.out / "copy.json": self.first.read_text(), self.out / "notes.txt": "mine",
                  self.first: self.first.read_text().replace("worker-2", "worker-9"),
                  self.out / "no-lost-wakeup-77.json": self.first.read_text()}
        for path, text in theirs.items():
            path.write_text(text)
        done = run(*QUICK, "--out", self.out, "--json")
        self.assertIn("not from this run: no-lost-wakeup-1.json, no-lost-wakeup-77.json",
                      done.stderr)
        findings = json.loads(done.stdout)["findings"]
        self.assertIn("no-lost-wakeup-1-2", [one["scenario"]["name"] for one in findings])
        for finding in findings:
            written = self.out / (finding["scenario"]["name"] + ".json")
            self.assertEqual(json.loads(written.read_text()), finding["scenario"])
        self.assertEqual(run("check", "absent.yaml", *self.flags).returncode, 2)
        self.assertEqual({path: path.read_text() for path in self.out.iterdir()}, theirs)

    def test_conform_names_the_log_that_it_wrote_beside_a_users_file(self):
        self.out.mkdir()
        (self.out / "anti-two-terms.log").write_text("mine")
        adapter = shlex.quote(PROGRAM) + " serve --defect B13 | tee /dev/stderr"
        done = run("conform", "--adapter", adapter, "--filter", "anti-two-terms", "--out", self.out)
        self.assertRegex(done.stdout, r"The target's log: .*/anti-two-terms-2\.log")
        self.assertIn("anti-two-terms-2.log", self.names())

    def test_a_report_that_another_program_wrote_is_not_removed(self):
        report = self.folder / "report.xml"
        report.write_text('<?xml version="1.0"?>\n<testsuites>\n  <testsuite name="pytest"/>')
        self.assertEqual(run("check", "absent.yaml", "--junit", report).returncode, 2)
        self.assertIn("pytest", report.read_text())

    def test_an_input_of_the_run_stays_as_it_is(self):
        self.fill()
        before = self.first.read_text()
        target = ["--adapter", shlex.quote(PROGRAM) + " serve"]
        for words in (["check", self.first, "--changes", "1"], ["check", "-", "--changes", "1"],
                      ["hunt", "B13", "--world", self.first], ["conform", self.out, *target]):
            with self.subTest(words), self.first.open() as given:
                self.assertIn(run(*words, "--out", self.out, stdin=given).returncode, (0, 1))
                self.assertEqual(self.first.read_text(), before)
        run(*HOLDS, *self.flags)
        self.assertEqual(self.names(), ["j.xml", "p.html"])

    def test_a_ledger_cannot_lead_out_of_its_folder(self):
        self.fill()
        ledger = self.out / ".schedcheck-written"
        ledger.write_text(ledger.read_text().replace(" ", " ../"))
        moved = self.first.rename(self.folder / self.first.name)
        run(*HOLDS, *self.flags)
        self.assertTrue(moved.exists())

    def test_the_queries_of_an_earlier_proof_are_removed(self):
        for plugin in ("NodeUnschedulable", "SchedulingGates"):
            run("prove", plugin, "--smtlib", self.out)
            self.assertEqual({one.name.split("-")[0] for one in self.out.glob("*.smt2")}, {plugin})


if __name__ == "__main__":
    unittest.main()
