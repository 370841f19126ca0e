"""The user's own invariants in `check`, `fuzz` and `replay`: invariants_test.py PROGRAM."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import yaml

PROGRAM = str(Path(sys.argv.pop()).resolve())
EXAMPLES = Path("corpus/examples/invariants")
BLUE = "pods.filter(p, p.metadata.labels['team'] == 'blue')"


def example(name):
    return yaml.safe_load((EXAMPLES / f"{name}.yaml").read_text())


def ids(report):
    return [one["id"] for one in report["findings"] if one["property"] == "invariant"]


class Invariants(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def saved(self, document, name="input"):
        path = self.folder / f"{name}.json"
        path.write_text(json.dumps(document))
        return path

    def run_on(self, command, document, *flags, code):
        done = subprocess.run([PROGRAM, command, self.saved(document), "--json", *flags],
                              capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, code, done.stdout[-3000:] + done.stderr)
        return done.stderr if code == 2 else json.loads(done.stdout)

    def check_quota_under(self, *invariants, code):
        world = {**example("quota-fixed"), "invariants": list(invariants)}
        return self.run_on("check", world, "--property", "invariant", code=code)

    def test_each_example_is_told_from_its_fix(self):
        for name in ("quota", "gangs", "backoff"):
            with self.subTest(name):
                broken = example(f"{name}-broken")
                report = self.run_on("check", broken, "--delays", "1", code=1)
                self.assertEqual(ids(report), ["invariant/" + broken["invariants"][0]["name"]])
                finding = report["findings"][0]
                self.assertEqual("loop" in finding, name == "gangs")
                self.run_on("replay", finding["scenario"], code=1)
                self.run_on("check", example(f"{name}-fixed"), "--delays", "1", code=0)

    def test_a_race_of_the_release_is_a_note_that_names_its_defect(self):
        report = self.run_on("check", example("gangs-fixed"), "--release", "1.37", code=0)
        self.assertEqual([(one["id"], one["defects"]) for one in report["notes"]],
                         [("invariant/a-gang-runs", ["B34"])])

    def test_a_gang_that_binds_in_part_is_a_finding(self):
        report = self.run_on("check", example("resized-gang"), code=1)
        self.assertIn("invariant/gang-binds-whole", ids(report))

    def test_fuzz_finds_a_violation_that_replay_fails(self):
        report = self.run_on("fuzz", example("quota-broken"), "--property", "invariant", code=1)
        self.assertEqual(ids(report), ["invariant/within-quota"])
        self.run_on("replay", report["findings"][0]["scenario"], code=1)
        self.run_on("fuzz", example("quota-fixed"), "--property", "invariant", "--runs", "50",
                    code=0)

    def test_reductions_change_no_finding(self):
        for name in ("quota-broken", "resized-gang", "backoff-broken"):
            self.assertEqual(*(ids(self.run_on("check", example(name), *flags, code=1))
                               for flags in ([], ["--no-reductions"])))

    def test_an_invariant_whose_premise_never_arises_is_inconclusive(self):
        red = BLUE.replace("blue", "red")
        for keys in ({"always": f"size({red}) <= 1"},
                     {"always": f"{red}.all(p, false)"},
                     {"always": "size(nodes) < 5 || false"},
                     {"always": "true"},
                     {"if": "size(pods) > 0", "always": f"size({red}) <= 1"},
                     {"each": "p", "of": red, "whenIdle": "false"},
                     {"if": "size(waitingPods) > 0", "always": "false"}):
            with self.subTest(keys):
                report = self.check_quota_under({"name": "tested", "always": f"size({BLUE}) <= 1"},
                                                {"name": "idle", **keys}, code=3)
                self.assertEqual([(one["kind"], one["subject"]) for one in report["limitations"]
                                  if one["blocksVerdict"]], [("premise-never-arose", "idle")])

    def test_always_sees_the_states_that_when_idle_does_not(self):
        rule = {"name": "none-assumed", "if": "size(pods + assumedPods) > 0"}
        self.check_quota_under({**rule, "always": "size(assumedPods) == 0"}, code=1)
        self.check_quota_under({**rule, "whenIdle": "size(assumedPods) == 0"}, code=0)

    def test_a_change_that_breaks_an_invariant_is_not_blamed_on_the_scheduler(self):
        world = example("quota-fixed")
        world["changes"] = [{"patch": "Quota/blue", "merge": {"spec": {"pods": 0}}}]
        report = self.run_on("check", world, "--property", "invariant", code=1)
        self.assertIn("invariant/within-quota/by-a-change", ids(report))

    def test_an_invariant_that_is_never_true_is_not_exercised(self):
        report = self.check_quota_under({"name": "a", "always": "size(nodes) == 2"}, code=1)
        self.assertEqual(ids(report), ["invariant/a/by-a-change"])
        self.assertIn("premise-never-arose", [one["kind"] for one in report["limitations"]])

    def test_a_loop_in_which_the_premise_comes_and_goes_is_a_finding(self):
        world = example("quota-fixed")
        world["plugins"][0].update(
            preFilter=[], preBind=[{"reject": "pod.metadata.name == 'b'", "code": "Error"}])
        world["invariants"] = [{"name": "all-bound", "if": "size(assumedPods) == 0",
                                "whenIdle": "size(pendingPods) == 0"}]
        report = self.run_on("check", world, "--property", "invariant", "--changes", "0", code=1)
        self.assertIn("loop", report["findings"][0])

    def test_a_pod_that_times_out_has_not_got_past_permit(self):
        world = example("resized-gang")
        world["objects"][1]["spec"]["minMember"] = 3
        self.run_on("check", {**world, "changes": []}, code=3)
        report = self.run_on("check", example("resized-gang"), code=1)
        self.assertNotIn("timeout", json.dumps(report["findings"][0]["trace"]))

    def test_a_scenario_checks_its_invariants_without_being_told(self):
        scenario = self.run_on("check", example("quota-broken"), code=1)["findings"][0]["scenario"]
        self.assertEqual(scenario["steps"].pop(), {"holds": "invariant"})
        self.run_on("replay", scenario, code=1)

    def test_a_timer_may_activate_a_pod_that_has_been_recreated(self):
        world = example("backoff-fixed")
        again = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "new"}}
        world["changes"] = [{"delete": "Pod/new"}, {"create": again}]
        self.run_on("check", world, "--property", "hints-respected", code=0)

    def test_pre_enqueue_can_change_a_cache(self):
        world = example("quota-fixed")
        world["plugins"] = [{
            "apiVersion": "schedcheck/v1", "kind": "Plugin", "name": "Door", "events": [],
            "kinds": world["plugins"][0]["kinds"],
            "copies": {"seen": {"of": "Pod", "source": "plugin"}},
            "effects": {"preEnqueue": [{"assume": "pod", "in": "seen"}]}}]
        world["invariants"] = [{"name": "seen-first", "each": "p", "of": "assumedPods",
                                "always": "seen.exists(s, s.metadata.name == p.metadata.name)"}]
        self.run_on("check", world, "--property", "invariant", code=0)
        world["plugins"][0]["effects"]["preEnqueue"][0]["when"] = "pod.metadata.name != 'b'"
        self.run_on("check", world, "--property", "invariant", code=1)
        world["plugins"][0]["effects"]["preEnqueue"] = [{"activate": "[pod]"}]
        self.assertIn("queue's lock", self.run_on("check", world, code=2))

    def test_a_mistake_is_refused_with_its_place(self):
        for keys, words in (({"always": "size(podz) > 0"}, "podz"),
                            ({"always": "pod.metadata.name == 'a'"}, "each: pod"),
                            ({"always": "size(pods)"}, "bool"),
                            ({}, "either 'always' or 'whenIdle'"),
                            ({"always": "true", "name": "a/b"}, "may have only")):
            with self.subTest(words):
                message = self.check_quota_under({"name": "a", **keys}, code=2)
                self.assertRegex(message, r"input\.json:\d+:\d+")
                self.assertIn(words, message)
        self.run_on("check", example("quota-broken"), "--pod", "a", code=2)


if __name__ == "__main__":
    unittest.main()
