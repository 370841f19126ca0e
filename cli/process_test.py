"""Tests the program as a process: with terminals, signals, pipes, full disks and resource limits.

Run it from the project root, with the path of the program as its argument.
"""

import json
import os
import pty
import resource
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

PROGRAM = str(Path(sys.argv.pop()).resolve())
SHOP = str(Path("corpus/examples/shop.yaml").resolve())
QUICK = ["check", SHOP, "--changes", "1"]
GIB = 1 << 30


def run(words, limits=None, **options):
    def restrict():
        for which, most in (limits or {}).items():
            resource.setrlimit(which, (most, most))
    options.setdefault("stdout", subprocess.PIPE)
    return subprocess.run([PROGRAM, *words], stderr=subprocess.PIPE, preexec_fn=restrict,
                          check=False, **options)


def on_terminal(words, **environment):
    """Runs the program on a pseudo-terminal, and returns all that it printed."""
    ours, theirs = pty.openpty()
    with subprocess.Popen([PROGRAM, *words], stdout=theirs, stderr=theirs,
                          env={"TERM": "xterm", **environment}):
        os.close(theirs)
        shown = b""
        try:
            while more := os.read(ours, 65536):
                shown += more
        except OSError:
            os.close(ours)
    return shown


def catches(pid, number):
    """Whether the process has installed a handler for the signal."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    status = dict(line.split(":", 1) for line in lines)
    return int(status["SigCgt"], 16) >> (number - 1) & 1


class Process(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_colour_is_for_a_terminal_whose_user_has_not_declined_it(self):
        self.assertIn(b"\x1b[1;31mVerdict:", on_terminal(QUICK))
        for plain in (on_terminal(QUICK, NO_COLOR="1"), on_terminal(QUICK, TERM="dumb"),
                      run(QUICK).stdout):
            self.assertIn(b"Verdict:", plain)
            self.assertNotIn(b"\x1b", plain)
        report = on_terminal([*QUICK, "--json"])
        self.assertIn(b'"verdict"', report)
        self.assertNotIn(b"\x1b[1;3", report)

    def test_the_version_is_one_line(self):
        self.assertRegex(run(["--version"]).stdout, rb"^schedcheck \d+\.\d+\.\d+\n$")

    def test_standard_input_is_a_file_like_any_other(self):
        piped = run(["check", "-", "--changes", "1", "--json"], input=Path(SHOP).read_bytes())
        self.assertEqual(piped.returncode, 1, piped.stderr)
        named = piped.stdout.replace(b"standard input", str(SHOP).encode())
        self.assertEqual(json.loads(named)["findings"],
                         json.loads(run([*QUICK, "--json"]).stdout)["findings"])

    def test_each_search_names_a_pod_of_another_scheduler_once(self):
        alien = self.folder / "alien.yaml"
        alien.write_text("{apiVersion: v1, kind: Pod, metadata: {name: alien}, spec: "
                         "{schedulerName: other, containers: [{name: a, image: pause}]}}")
        for words in (["check", "--changes", "0"], ["check", "--changes", "0", "--pod", "db-0"],
                      ["fuzz", "--runs", "1"]):
            self.assertIn(b"pending Pod of other (1)", run([*words, SHOP, alien]).stderr, words)

    def test_an_interrupt_gives_a_partial_report_that_never_holds(self):
        endless = [["check", SHOP, "--changes", "9"], ["fuzz", "--runs", "1000000000"], ["prove"]]
        for words, number in zip(endless, (signal.SIGINT, signal.SIGTERM, signal.SIGINT)):
            with self.subTest(words[0]), subprocess.Popen(
                    [PROGRAM, *words, "--release", "ideal", "--json"],
                    stdout=subprocess.PIPE) as process:
                while not catches(process.pid, signal.SIGTERM):
                    time.sleep(0.01)
                time.sleep(0.5)
                process.send_signal(number)
                report = json.load(process.stdout)
                self.assertEqual(process.wait(), 3)
                self.assertFalse(report["stats"]["complete"])
                self.assertIn("interrupted", " ".join(report["caveats"]))

    def test_a_file_that_cannot_be_written_whole_is_not_written(self):
        for flag in ("--junit", "--html", "--write-known", "--out"):
            with self.subTest(flag):
                done = run([*QUICK, flag, self.folder / "new"], {resource.RLIMIT_FSIZE: 100})
                self.assertEqual(done.returncode, 2)
                self.assertIn(b"cannot write: File too large", done.stderr)
                self.assertIn(b"Verdict:", done.stdout)
                self.assertEqual([one for one in self.folder.rglob("*") if one.is_file()], [])

    def test_a_full_disk_is_named(self):
        self.assertIn(b"No space left", run([*QUICK, "--html", "/dev/full"]).stderr)
        with open("/dev/full", "wb") as full:
            for words in (QUICK, ["--help"], ["--version"], ["list", "defects"]):
                done = run(words, stdout=full)
                self.assertEqual(done.returncode, 2)
                self.assertIn(b"standard output: cannot write", done.stderr)

    def test_an_unwritable_place_is_refused_before_the_search(self):
        (self.folder / "file").touch()
        for words in (["--out", self.folder / "file/below"], ["--html", self.folder]):
            done = run([*QUICK, *words])
            self.assertEqual((done.returncode, done.stdout), (2, b""))
            self.assertIn(b"cannot write", done.stderr)

    def test_a_closed_pipe_is_reported_and_the_files_are_still_written(self):
        reader, writer = os.pipe()
        os.close(reader)
        done = run([*QUICK, "--html", self.folder / "page.html"], stdout=writer)
        os.close(writer)
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"the pipe is closed", done.stderr)
        self.assertTrue((self.folder / "page.html").read_text().endswith("</html>\n"))

    def test_the_memory_limit_ends_in_a_report(self):
        done = run(["check", SHOP, "--changes", "9", "--release", "ideal",
                    "--memory-limit", "60MiB"])
        self.assertEqual(done.returncode, 3)
        self.assertIn(b"the memory limit was reached", done.stdout)

    def test_input_past_each_limit_is_refused_in_little_memory(self):
        # This is the "billion laughs" document: each alias doubles its size.
        laughs = "a0: &a0 [x, x]\n" + "".join(
            f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40))
        nodes = "".join(f'{{"apiVersion":"v1","kind":"Node","metadata":{{"name":"n{i}"}}}}'
                        for i in range(200_001))
        cases = {"nest.json": "[" * 10**7, "nest.yaml": "- " * 10**5, "brackets.yaml": "{" * 10**7,
                 "laughs.yaml": laughs, "values.json": "[" + "0," * 10**7 + "0]",
                 "flow.yaml": "[" + "a," * 10**7 + "]", "objects.json": nodes, "size.yaml": ""}
        # The shadow memory of a sanitizer does not fit under any cap.
        cap = {} if b"__asan_init" in Path(PROGRAM).read_bytes() else {resource.RLIMIT_AS: GIB}
        for name, text in cases.items():
            (self.folder / name).write_text(text)
        os.truncate(self.folder / "size.yaml", 2100 << 20)
        with open("/dev/zero", "rb") as endless:
            for words in (*(["check", self.folder / name] for name in cases), ["check", "-"],
                          ["serve"]):
                with self.subTest(words[-1]):
                    done = run(words, cap, stdin=endless)
                    self.assertEqual(done.returncode, 2)
                    self.assertRegex(done.stderr, rb"the limit of \d+")


class SlowInput(unittest.TestCase):
    """The time limit also covers the reading of the input."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.flags = ["--junit", self.folder / "j.xml", "--html", self.folder / "p.html"]

    def assert_ran_out_while_reading(self, done):
        self.assertEqual(done.returncode, 3, done.stderr)
        report = json.loads(done.stdout)
        self.assertEqual((report["verdict"], report["stats"]["complete"]), ("inconclusive", False))
        self.assertRegex((self.folder / "j.xml").read_text(), "<error .*time limit")
        self.assertIn("inconclusive", (self.folder / "p.html").read_text())

    def test_the_time_limit_ends_the_reading_of_a_large_input(self):
        # A run that read the file to its end would refuse it.
        nodes = [{"apiVersion": "v1", "kind": "Node", "metadata": {"name": f"n{i}"}}
                 for i in range(20_000)]
        texts = {"a.json": json.dumps(nodes), "json": json.dumps(nodes),
                 "a.yaml": "".join(f"---\n{json.dumps(one)}\n" for one in nodes)}
        for name, text in texts.items():
            (self.folder / name).write_text(text + "]")
            self.assertEqual(run(["check", self.folder / name]).returncode, 2)
            for words in (["check"], ["fuzz"], ["hunt", "--world"], ["prove", "--config"]):
                with self.subTest(name, command=words):
                    self.assert_ran_out_while_reading(run(
                        [*words, self.folder / name, "--time-limit", "0", "--json", *self.flags]))

    def test_the_time_limit_ends_the_wait_for_a_silent_pipe(self):
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, writer)
        os.mkfifo(self.folder / "pipe")
        for path in ("-", self.folder / "pipe"):
            self.assert_ran_out_while_reading(
                run(["check", path, "--time-limit", "0.1", "--json", *self.flags], stdin=reader))

    def test_a_run_that_ends_while_reading_reports_no_more_time_than_it_took(self):
        os.mkfifo(self.folder / "pipe")
        started = time.monotonic()
        done = run(["hunt", "B13", "--world", self.folder / "pipe", "--time-limit", "1", "--json"])
        self.assertLessEqual(json.loads(done.stdout)["stats"]["seconds"],
                             time.monotonic() - started)

    def test_a_named_pipe_is_read_once_its_writer_comes(self):
        os.mkfifo(self.folder / "pipe")
        with subprocess.Popen([PROGRAM, "check", self.folder / "pipe", *QUICK[2:]],
                              stdout=subprocess.DEVNULL) as process:
            time.sleep(0.3)
            (self.folder / "pipe").write_text(Path(SHOP).read_text())
        self.assertEqual(process.returncode, 1)


if __name__ == "__main__":
    unittest.main()
