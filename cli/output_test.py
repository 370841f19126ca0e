"""Outputs of earlier runs, and the time limit on reading. output_test.py PROGRAM."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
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
        self.assertIn("not of this run: no-lost-wakeup-1.json, no-lost-wakeup-77.json", done.stderr)
        for finding in json.loads(done.stdout)["findings"]:
            written = self.out / (finding["scenario"]["name"] + ".json")
            self.assertEqual(json.loads(written.read_text()), finding["scenario"])
        self.assertEqual(run("check", "absent.yaml", *self.flags).returncode, 2)
        self.assertEqual({path: path.read_text() for path in self.out.iterdir()}, theirs)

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

    def test_the_queries_of_an_earlier_proof_go(self):
        for plugin in ("NodeUnschedulable", "SchedulingGates"):
            run("prove", plugin, "--smtlib", self.out)
            self.assertEqual({one.name.split("-")[0] for one in self.out.glob("*.smt2")}, {plugin})

    def assert_ran_out_while_reading(self, done):
        self.assertEqual(done.returncode, 3, done.stderr)
        report = json.loads(done.stdout)
        self.assertEqual((report["verdict"], report["stats"]["complete"]), ("inconclusive", False))
        self.assertRegex((self.out / "j.xml").read_text(), "<error .*time limit")
        self.assertIn("inconclusive", (self.out / "p.html").read_text())

    def test_the_time_limit_ends_the_reading_of_a_large_input(self):
        # A run that read the file to its end would refuse it.
        nodes = [{"apiVersion": "v1", "kind": "Node", "metadata": {"name": f"n{i}"}}
                 for i in range(20_000)]
        texts = {"a.json": json.dumps(nodes), "json": json.dumps(nodes),
                 "a.yaml": "".join(f"---\n{json.dumps(one)}\n" for one in nodes)}
        for name, text in texts.items():
            (self.folder / name).write_text(text + "]")
            self.assertEqual(run("check", self.folder / name).returncode, 2)
            for words in (["check"], ["fuzz"], ["hunt", "--world"], ["prove", "--config"]):
                with self.subTest(name, command=words):
                    self.assert_ran_out_while_reading(run(
                        *words, self.folder / name, "--time-limit", "0", "--json", *self.flags))

    def test_the_time_limit_ends_the_wait_for_a_silent_pipe(self):
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, writer)
        os.mkfifo(self.folder / "pipe")
        for path in ("-", self.folder / "pipe"):
            self.assert_ran_out_while_reading(
                run("check", path, "--time-limit", "0.1", "--json", *self.flags, stdin=reader))

    def test_a_named_pipe_is_read_once_its_writer_comes(self):
        os.mkfifo(self.folder / "pipe")
        with subprocess.Popen([PROGRAM, "check", self.folder / "pipe", *QUICK[2:]],
                              stdout=subprocess.DEVNULL) as process:
            time.sleep(0.3)
            (self.folder / "pipe").write_text(Path(QUICK[1]).read_text())
        self.assertEqual(process.returncode, 1)


if __name__ == "__main__":
    unittest.main()
