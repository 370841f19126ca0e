"""The program as a process: terminals, signals, pipes, limits. process_test.py PROGRAM."""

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
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    status = dict(line.split(":", 1) for line in lines)
    return int(status["SigCgt"], 16) >> (number - 1) & 1


class Process(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_colour_is_for_a_terminal_whose_user_has_not_declined_it(self):
        self.assertIn(b"\x1b[1;31mVerdict:", on_terminal(QUICK))
        self.assertNotIn(b"\x1b", on_terminal(QUICK, NO_COLOR="1"))
        self.assertNotIn(b"\x1b", on_terminal(QUICK, TERM="dumb"))
        self.assertNotIn(b"\x1b[1;3", on_terminal([*QUICK, "--json"]))
        self.assertNotIn(b"\x1b", run(QUICK).stdout)

    def test_the_version_is_one_line(self):
        self.assertRegex(run(["--version"]).stdout, rb"^schedcheck \d+\.\d+\.\d+\n$")

    def test_standard_input_is_a_file_like_any_other(self):
        piped = run(["check", "-", "--changes", "1", "--json"], input=Path(SHOP).read_bytes())
        self.assertEqual(json.loads(piped.stdout)["findings"],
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

    def test_a_closed_pipe_is_reported_and_costs_no_file(self):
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
        os.truncate(self.folder / "size.yaml", 600 << 20)
        with open("/dev/zero", "rb") as endless:
            for words in (*(["check", self.folder / name] for name in cases), ["check", "-"],
                          ["serve"]):
                with self.subTest(words[-1]):
                    done = run(words, cap, stdin=endless)
                    self.assertEqual(done.returncode, 2)
                    self.assertRegex(done.stderr, rb"the limit of \d+")


if __name__ == "__main__":
    unittest.main()
