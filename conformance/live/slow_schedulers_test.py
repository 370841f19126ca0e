"""Tests that `conform` reaches the right outcome for a scheduler that works in slow rounds.

The scheduler is conformance/round_scheduler.py, on a real API server. Run this file from the
project root, with the arguments `Quick` or `Long` and the path of the program.

`Quick` has a case or two for each way in which a scheduler can be slow, with short deadlines.
`Long` runs every case that needs a Filter on a scheduler that has none, with default deadlines.
"""

import json
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from testing import EVERYTHING, conform, create_pod, definition, rounds, scenario

# A scheduler that serves the newest pod first fails this case if it sees both pods in one round.
FIRST_COME = scenario(
    "first-come", create_pod("q", "1"), create_pod("p", "1"),
    {"expect": "Pod/q", "is": "bound"}, {"expect": "Pod/p", "is": "pending"})

# After the node has grown, the harness creates probe pods while Pod/p fits and is still pending. A
# scheduler that retries Pod/p only because of those probes must not pass.
GROWS_EARLY = scenario(
    "grows-early", create_pod("p", "2"),
    {"patch": "Node/n1", "merge": {"status": {"allocatable": {"cpu": "2"}}}},
    {"patch": "Node/n1", "merge": {"metadata": {"labels": {"a": "b"}}}},
    {"expect": "Pod/p", "is": "bound"})


class Quick(unittest.TestCase):
    """The runs mostly wait, so they are all started before the first is checked."""

    @classmethod
    def setUpClass(cls):
        pool = cls.enterClassContext(ThreadPoolExecutor(3))

        def start(*arguments, **deadlines):
            return pool.submit(conform, *arguments, deadlines={"quiet": 0.2, **deadlines})

        queue = {"apiVersion": "example.com/v1", "kind": "Queue", "metadata": {"name": "default"}}
        cls.correct = start(rounds("--period 1.5 --newest-first --filter resources"),
                            ["resources"], [FIRST_COME])
        cls.unfiltered = start(rounds("--period 2 --newest-first --one-per-round"), EVERYTHING,
                               ["fit-one-millicore-over", "preemption-spares-equals"])
        cls.grouping = start(
            rounds("--period 0.1 --pod-groups --filter resources --filter taints"),
            ["resources", "taints"], ["fit-one-millicore-over", "recreated-pod-judged-anew"],
            [definition("PodGroup"), definition("Queue"), queue])
        cls.clogged = start(rounds("--period 0.1 --clogged"), EVERYTHING,
                            ["fit-one-millicore-over"], rest=2)
        cls.forgetful = start(rounds("--period 0.1 --forgetful --filter resources --filter taints"),
                              ["resources", "taints"], [GROWS_EARLY], retry=2)

    def assert_all(self, run, outcome, reason=""):
        for row in run.result().values():
            self.assertEqual(row["outcome"], outcome, row)
            self.assertIn(reason, row.get("reason") or "")

    def test_a_slow_scheduler_with_no_filter_fails_even_if_it_serves_the_probes_first(self):
        self.assert_all(self.unfiltered, "fail", "Pod/p is bound")

    def test_a_scheduler_that_binds_no_pod_with_requests_is_inconclusive(self):
        self.assert_all(self.clogged, "inconclusive", "a probe pod with requests")

    def test_a_slow_scheduler_that_is_right_passes_even_if_it_knows_no_taints(self):
        self.assert_all(self.correct, "pass")

    def test_the_objects_that_a_scheduler_made_go_with_their_pod_or_their_case(self):
        self.assert_all(self.grouping, "pass")

    def test_a_pod_that_only_a_probe_wakes_has_lost_its_wakeup(self):
        self.assert_all(self.forgetful, "fail", "with no probe pods")
        self.assertTrue(self.forgetful.result()["grows-early"]["lostWakeup"])


def needs_filter(case):
    """Whether the case expects a pod to wait or to be evicted, or to avoid the first node."""
    if case["name"] in ("first-node-arrives", "other-scheduler-ignored", "gate-outlasts-events",
                        "gate-one-of-two-removed", "gate-removed"):
        return False
    nodes = [step["create"]["metadata"]["name"] for step in case["steps"]
             if step.get("create", {}).get("kind") == "Node"]
    return any(step.get("is") in ("pending", "terminating") or step.get("nominated")
               or ("on" in step and min(nodes) not in step["on"]) for step in case["steps"])


class Long(unittest.TestCase):
    def test_a_scheduler_with_no_filter_passes_no_case_that_needs_one(self):
        cases = [json.loads(path.read_text(encoding="utf-8"))
                 for path in sorted(Path("corpus/scenarios/cluster").glob("*.json"))]
        names = [case["name"] for case in cases
                 if needs_filter(case) and set(case.get("needs", [])) <= set(EVERYTHING)]
        # A run mostly waits, so the longest period is split over more shards, each with its own API
        # server. The keys are periods in seconds.
        shards = {0.1: 2, 1: 2, 4: 2, 10: 4}
        with ThreadPoolExecutor(sum(shards.values())) as pool:
            runs = {period: [pool.submit(conform, rounds(f"--period {period}"), EVERYTHING,
                                         names[i::count]) for i in range(count)]
                    for period, count in shards.items()}
        for period, futures in runs.items():
            rows = [row for future in futures for row in future.result().values()]
            outcomes = Counter(row["outcome"] for row in rows)
            print(f"rounds of {period} s, {len(rows)} cases: {dict(outcomes)}")
            for row in rows:
                if row["outcome"] != "fail":
                    print(f"  {row['outcome']} {row['name']}: {row.get('reason')}")
            with self.subTest(period=period):
                self.assertEqual(outcomes["fail"] + outcomes["inconclusive"], len(names))
                self.assertGreater(outcomes["fail"], outcomes["inconclusive"])


if __name__ == "__main__":
    unittest.main()
