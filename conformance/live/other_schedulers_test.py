"""Tests what `conform` offers a scheduler that is not kube-scheduler, on a real API server.

The schedulers are conformance/round_scheduler.py, right or with a planted fault, and kube-scheduler
under another name. Run this file from the project root: other_schedulers_test.py PROGRAM.
"""

import json
import socket
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser
from pathlib import Path

from testing import conform, create_pod, definition, rounds, run_conform, scenario

FILTERS = "--period 0.1 --filter resources --filter taints --filter selector"
PLAIN = ["resources", "taints", "node-affinity"]
GANGS = [*PLAIN, "gangs", "gangs-wait-for-members", "gangs-hold-no-room"]
CASES = [json.loads(path.read_bytes()) for path in Path("corpus/scenarios/cluster").glob("gang*")]
GANG_CASES = sorted(case["name"] for case in CASES if set(case["needs"]) <= set(GANGS))
QUICK = {"quiet": 0.3, "retry": 3}
SPELLING = {
    "objects": [{"apiVersion": "example.com/v1", "kind": "Gang", "metadata": {"name": "{gang}"},
                 "spec": {"minMember": "{min}"}}],
    "podTemplate": {"metadata": {"labels": {"gang": "{gang}", "size": "{min}"}}}}
RENAMED = {
    "config": {"kind": "KubeSchedulerConfiguration", "profiles": [{"schedulerName": "other"}]},
    "podTemplate": {"spec": {"schedulerName": "other"}}}
# It is not on PATH, so it has to be found in the folder of --kube-bin.
KUBE_SCHEDULER = ["kube-scheduler", "--config={config}", "--secure-port=0"]


def with_gangs(command, cases, jobs, **keys):
    return conform(command, GANGS, cases, [definition("Gang")], ["--jobs", str(jobs)],
                   gang=SPELLING, deadlines=QUICK, **keys)


def outcomes(rows):
    return {name: row["outcome"] for name, row in rows.items()}


class Schedulers(unittest.TestCase):
    """The runs mostly wait, so they are all started before the first is checked."""

    @classmethod
    def setUpClass(cls):
        pool = cls.enterClassContext(ThreadPoolExecutor(3))
        cls.right = pool.submit(with_gangs, rounds(f"{FILTERS} --gangs right"), GANG_CASES, 3)
        cls.ignoring = pool.submit(with_gangs, KUBE_SCHEDULER, GANG_CASES, 1, **RENAMED)
        cls.random = pool.submit(conform, KUBE_SCHEDULER, [*PLAIN, "pod-affinity"], [],
                                 flags=["--random", "4"], deadlines={"quiet": 0.3}, **RENAMED)
        cls.holding = pool.submit(with_gangs, rounds(f"{FILTERS} --gangs holds-room"),
                                  ["gang-holds-no-room"], 1)
        cls.miscounting = pool.submit(
            with_gangs, rounds(f"{FILTERS} --gangs counts-deleted"),
            ["gang-waiting-member-deleted", "gang-waiting-member-replaced",
             "gang-terminating-members-do-not-count"], 1)
        only_numbers = scenario(
            "only-numbers", create_pod("e", "1", nodeName="n1"), create_pod("low", "1", priority=1),
            create_pod("high", "1", priority=2), {"delete": "Pod/e"},
            {"expect": "Pod/high", "is": "bound"})
        cls.priorities = pool.submit(conform, rounds(FILTERS), [*PLAIN, "strict-priority"],
                                     ["priority-gets-freed-room", only_numbers], deadlines=QUICK)

    def test_a_scheduler_that_is_right_passes_the_gang_cases_side_by_side(self):
        self.assertGreaterEqual(len(GANG_CASES), 15)
        self.assertEqual(list(outcomes(self.right.result()).items()),
                         [(name, "pass") for name in GANG_CASES])

    def test_a_scheduler_that_ignores_gangs_fails_them(self):
        # One case only checks that a gang is not held back, which such a scheduler never does.
        self.assertEqual(outcomes(self.ignoring.result()), {
            **dict.fromkeys(GANG_CASES, "fail"), "gang-members-need-different-nodes": "pass"})

    def test_each_planted_fault_of_a_gang_is_caught(self):
        self.assertEqual(set(outcomes(self.holding.result()).values()), {"fail"})
        self.assertEqual(set(outcomes(self.miscounting.result()).values()), {"fail"})

    def test_a_scheduler_that_reads_only_priority_classes_is_judged_fairly(self):
        self.assertEqual(set(outcomes(self.priorities.result()).values()), {"pass"})

    def test_random_pods_go_to_a_scheduler_of_another_name(self):
        self.assertEqual(list(outcomes(self.random.result()).values()), ["pass"] * 4)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.ids, self.links, self.text = set(), set(), set(), ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.ids |= {value for name, value in attrs if name == "id"}
        self.links |= {value.removeprefix("#") for name, value in attrs if name == "href"}

    def handle_data(self, data):
        self.text += data


# Tells what it finds when it starts, and then stays.
COMPANION = """
import os, socket, sys, time
print("beside the configuration:", os.listdir(os.path.dirname(sys.argv[1])), end=" ")
print(open(sys.argv[1]).read())
print("variable:", os.path.isdir(os.environ["SCRATCH"]), "<script>alert(1)</script>")
try:
    socket.create_server(("127.0.0.1", int(sys.argv[2])))
except OSError:
    print("the port is closed")
sys.stdout.flush()
time.sleep(600)
"""


class Reports(unittest.TestCase):
    """One run of a scheduler that crashes in one case, with a companion and a known failure."""

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        with socket.create_server(("127.0.0.1", 0)) as server:
            port = server.getsockname()[1]
        (cls.folder / "companion.py").write_text(COMPANION)
        (cls.folder / "known.json").write_text(json.dumps({
            "apiVersion": "schedcheck/v1", "kind": "KnownFailures",
            "failures": [{"name": "fit-one-millicore-over", "reason": "It has no Filter."},
                         {"name": "pod-on-absent-node", "reason": "This is not about a crash."}]}))
        cls.done = run_conform(
            cls.folder, rounds("--period 0.1 --fragile"), ["resources", "sidecars", "fifo"],
            ["pod-on-absent-node", "plain-pod-binds", "fit-one-millicore-over",
             "arrival-order-kept"],
            flags=["--checkout", cls.folder, "--out", cls.folder / "out",
                   "--html", cls.folder / "page.html"],
            companions=[[sys.executable, "{checkout}/companion.py", "{config}", str(port)]],
            config={"mode": "plain"}, configWith={"resources": {"mode": "counting"}},
            env={"SCRATCH": "{tmp}"}, closedPorts=[port], known="known.json", deadlines=QUICK)
        cls.companion = Path(sys.executable).name

    def log_of(self, case):
        (path,) = (self.folder / "out").glob(f"{case}-{self.companion}*.log")
        return path.read_text(encoding="utf-8")

    def test_a_crash_fails_its_own_case_and_shows_its_panic(self):
        self.assertEqual(self.done.returncode, 1)
        self.assertIn("the scheduler exited with 2: panic: a pod's node is nil", self.done.stdout)
        self.assertRegex(self.done.stdout, r"Verdict: +violated, 1 pass, 1 fail, 1 unsupported")

    def test_a_mistake_in_the_objects_of_a_gang_is_bad_input(self):
        with self.assertRaisesRegex(AssertionError, "under 'gang' cannot be created.*no kind Gang"):
            conform(rounds(FILTERS), GANGS, ["plain-pod-binds"], gang=SPELLING)

    def test_no_report_replaces_a_file_that_the_target_names(self):
        known = self.folder / "known.json"
        with self.assertRaisesRegex(AssertionError, "it is also an input"):
            conform(rounds(FILTERS), PLAIN, [], flags=["--html", known], known=str(known))

    def test_each_case_is_reported_as_it_ends(self):
        self.assertEqual(self.done.stderr.splitlines(), [
            "schedcheck: 1 of 4: fail pod-on-absent-node",
            "schedcheck: 2 of 4: pass plain-pod-binds",
            "schedcheck: 3 of 4: known fit-one-millicore-over"])

    def test_a_claim_that_no_case_could_test_is_reported(self):
        self.assertRegex(self.done.stdout, r"Untested: +fifo: ")

    def test_a_companion_gets_what_the_target_says_and_its_log_is_kept(self):
        log = self.log_of("pod-on-absent-node")
        self.assertIn("""beside the configuration: ['config.json'] {"mode":"plain"}""", log)
        self.assertIn("variable: True", log)
        self.assertIn("the port is closed", log)
        self.assertIn('{"mode":"counting"}', self.log_of("fit-one-millicore-over"))

    def test_the_page_has_each_failure_with_its_steps_and_logs_as_text(self):
        page = Page(self.folder / "page.html")
        for text in ("create Pod/e on gone", "panic: a pod's node is nil", "It has no Filter.",
                     "<script>alert(1)</script>", "the target lacks hold-filter"):
            self.assertIn(text, page.text)
        self.assertNotIn("script", page.tags)
        self.assertLessEqual({"needs-resources", "case-0", "case-2"}, page.links)
        self.assertLessEqual(page.links, page.ids)


if __name__ == "__main__":
    unittest.main()
