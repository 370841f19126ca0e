"""Tests `./dev verify` without building Kubernetes: verify_test.py PROGRAM.

A stand-in for `go` takes the place of the build, and delivers stand_in.py as the adapter.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any
from unittest.mock import Mock

from build import go_mod_for, supported_minors
from comparison import Comparison
from drift_stage import DriftStage
from mutation import PLUGINS, QUEUE, all_mutants, shuffled_by_area
from program import Json, Schedcheck
from release import Release, is_among, modelled_release
from report import Report
from tree import BadInput, identify, minor_of

PROGRAM = Path(sys.argv.pop()).resolve()
HERE = Path(__file__).resolve().parent
# These are enough for drift to see a cordoned node and a call of the hint.
ENOUGH_CASES = "--cases=100"
GO_MOD = """module k8s.io/kubernetes

replace (
\tk8s.io/api => ./staging/src/k8s.io/api
\texample.com/one => example.com/fork v1.2.3
)
"""
GO = """#!/bin/sh
while [ "$1" != -o ]; do shift; done
cp "$(dirname "$0")/adapter" "$2"
"""


def release() -> Release:
    found = modelled_release(Schedcheck(PROGRAM), ("1.37.3",))
    assert found
    return found


class InFolder(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(" é"))).resolve()
        self.tree = self.folder / "tree"
        self.write("tree/go.mod", GO_MOD)
        self.write("tree/CHANGELOG/CHANGELOG-1.37.md", "# v1.37.2\n\n# v1.37.1\n\n# v1.37.0-rc.1\n")

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)
        (self.folder / name).chmod(0o755)


class Trees(InFolder):
    def test_a_module_is_the_patch_after_its_changelog_and_uses_published_staging(self) -> None:
        tree = identify(self.tree, None)
        self.assertEqual(tree.versions, ("1.37.3",))
        self.assertIn("replace k8s.io/api => k8s.io/api v0.37.3\n", go_mod_for(tree, "1.37.3"))

    def test_a_checkout_may_be_between_two_patches_and_uses_its_own_staging(self) -> None:
        self.write("tree/staging/src/k8s.io/api/go.mod", "")
        tree = identify(self.tree, None)
        self.assertEqual(tree.versions, ("1.37.3", "1.37.2"))
        go_mod = go_mod_for(tree, "1.37.3")
        self.assertIn(f'replace k8s.io/api => "{self.tree}/staging/src/k8s.io/api"\n', go_mod)
        self.assertIn("replace example.com/one => example.com/fork v1.2.3\n", go_mod)

    def test_component_base_knows_of_a_new_minor_release_before_the_changelog(self) -> None:
        self.write("tree/staging/src/k8s.io/component-base/version/base.go",
                   'DefaultKubeBinaryVersion = "1.38"')
        self.assertEqual(identify(self.tree, None).versions, ("1.38.0",))

    def test_a_version_chooses_the_patch_but_not_another_minor_release(self) -> None:
        self.assertEqual(identify(self.tree, "v1.37.1").versions, ("1.37.1",))
        for wrong in ("1.36.8", "1.37", "latest"):
            self.assertRaises(BadInput, identify, self.tree, wrong)


class Releases(unittest.TestCase):
    def test_a_range_that_ends_at_a_minor_release_has_all_its_patches(self) -> None:
        for releases, expected in [("1.31..1.36 hints on", True), ("1.36", True), ("1.34..", True),
                                   ("..1.30, 1.36.0..1.36.4", True), ("1.34..1.36.3", False),
                                   ("1.36.5..", False), ("1.23.. async off", False),
                                   ("1.36.3", False), ("none", False)]:
            self.assertEqual(is_among("1.36.4", releases), expected, releases)

    def test_the_ranges_give_the_defects_that_schedcheck_lists(self) -> None:
        schedcheck = Schedcheck(PROGRAM)
        rows = {row["name"]: row for row in schedcheck.report("list", "releases")["releases"]}
        for minor in supported_minors():
            latest = modelled_release(schedcheck, tuple(f"{minor}.{n}" for n in range(20, -1, -1)))
            assert latest
            self.assertEqual(list(latest.defects), rows[minor_of(latest.version)]["defects"])


class Runs(InFolder):
    def verify(self, *arguments: str, go: str = GO, **settings: Any) -> tuple[int, str]:
        self.write("settings.json", json.dumps(
            {"schedcheck": str(PROGRAM), "serve": release().flags(), "broken_hint": False,
             "dies_in": None} | settings))
        self.write("bin/go", go)
        words = [sys.executable, "-B", f"{HERE}/stand_in.py", f"{self.folder}/settings.json"]
        self.write("bin/adapter", f"#!/bin/sh\nexec {shlex.join(words)}\n")
        before = {path: path.stat().st_mtime_ns for path in self.tree.rglob("*")}
        run = subprocess.run(
            [sys.executable, "-B", HERE / "verify.py", self.tree, f"--schedcheck={PROGRAM}",
             f"--work={self.folder}/work", f"--out={self.folder}/out", "--cases=1", "--random=1",
             *arguments], env=os.environ | {"PATH": f"{self.folder}/bin:{os.environ['PATH']}"},
            capture_output=True, text=True)
        self.assertEqual({path: path.stat().st_mtime_ns for path in self.tree.rglob("*")}, before)
        return run.returncode, run.stdout + run.stderr

    def expect(self, exit_code: int, text: str, *arguments: str, **settings: Any) -> None:
        actual, output = self.verify(*arguments, **settings)
        self.assertEqual(actual, exit_code, output)
        self.assertIn(text, output)

    def report(self) -> Json:
        report: Json = json.loads((self.folder / "out/report.json").read_text())
        return report

    def assert_shows_again(self, fault: Json) -> None:
        self.assertEqual(json.loads(Path(fault["file"]).read_text())["kind"], "Scenario")
        again = subprocess.run(fault["command"], shell=True, capture_output=True, text=True)
        self.assertEqual(again.returncode, 1, again.stdout + again.stderr)

    def test_a_tree_that_fixes_two_defects_holds_with_good_news(self) -> None:
        self.expect(0, "Good news:      the tree fixes B16", ENOUGH_CASES,
                    serve=release().without("B16", "N13").flags())
        self.assertEqual(self.report()["release"], "1.37.3 without B16, N13")
        self.assertEqual(len(self.report()["counts"]), 4)

    def test_a_fix_does_not_excuse_a_new_defect(self) -> None:
        self.expect(1, "New fault (corpus)", "--fail-fast",
                    serve=[*release().without("N13").flags(), "--defect=B07"])
        self.assertEqual(list(self.report()["fixed"]), ["N13"])
        self.assertEqual(list(self.report()["counts"]), ["cases of the corpus"])
        self.assert_shows_again(self.report()["faults"][0])

    def test_a_broken_hint_is_found_by_drift_and_by_check(self) -> None:
        self.expect(1, "A wake-up is missing", ENOUGH_CASES, broken_hint=True)
        faults = {fault["stage"]: fault for fault in self.report()["faults"]}
        self.assertEqual(set(faults), {"drift", "check"})
        for fault in faults.values():
            self.assert_shows_again(fault)
        self.write("out/mine.json", "{}")
        self.expect(2, "does not build", go="#!/bin/sh\nexit 1\n")
        self.assertEqual([path.name for path in (self.folder / "out").iterdir()], ["mine.json"])

    def test_a_panic_in_the_tree_is_a_fault(self) -> None:
        self.expect(1, "panic: boom, at pkg/a.go:7", "--fail-fast", dies_in="event-in-flight-kept",
                    dies=f"panic: boom\n\nmain.f()\n\t{self.tree}/pkg/a.go:7 +0x1")

    def test_another_crash_is_inconclusive(self) -> None:
        self.expect(3, "Undecided:      the case event-in-flight-kept",
                    dies_in="event-in-flight-kept", dies="out of memory")

    def test_some_batch_of_drift_has_to_exercise_each_plugin(self) -> None:
        vacuous = {"outcome": "inconclusive", "reason": "no case had a rejection", "cases": 1}
        schedcheck = Mock(spec=Schedcheck)
        schedcheck.report.side_effect = [
            {"results": [vacuous | {"name": "A"}, vacuous | {"name": "B"}]},
            {"results": [{"name": "A", "outcome": "pass", "cases": 1}, vacuous | {"name": "B"}]}]
        report = Report("1.37.3")
        drift = DriftStage(Comparison(schedcheck, self.tree, HERE, ["A", "B"], release(), report))
        drift.run_batch(1, 1)
        drift.run_batch(2, 1)
        drift.finish()
        self.assertEqual([reason.split(":")[0] for reason in report.undecided], ["drift of B"])

    def test_a_run_that_is_out_of_time_is_inconclusive(self) -> None:
        self.expect(3, "time ran out", "--time-limit=1", "--cases=1000000")

    def test_a_release_that_is_not_modelled_is_inconclusive(self) -> None:
        self.expect(3, "does not model 1.37.99", "1.37.99")

    def test_the_compilers_errors_are_shown(self) -> None:
        self.expect(2, "a.go:1: undefined", go="#!/bin/sh\necho a.go:1: undefined >&2; exit 1\n")

    def test_wrong_arguments_are_refused(self) -> None:
        self.expect(2, "inside the tree", f"--out={self.tree}/found")
        self.expect(2, "--cases", "--cases=0")
        self.write("tree/go.mod", "module example.com/other\n")
        self.expect(2, "no go.mod of the module k8s.io/kubernetes")


class Mutants(InFolder):
    def setUp(self) -> None:
        super().setUp()
        self.write(f"tree/{PLUGINS}/nodeports/a.go", """package a

func (p *P) EventsToRegister() []Event {
\treturn []Event{{ActionType: fwk.Add | fwk.Delete}}
}

func (p *P) hint(a bool) (fwk.QueueingHint, error) {
\tif err != nil {
\t\treturn fwk.Queue, err
\t}
\tif _, ok := own(a); ok && shared(a) {
\t\tlogger.Info("one && two")
\t\treturn fwk.Queue, nil
\t}
}

func own(a bool) bool {
\treturn true
}

func shared(a bool) bool {
\treturn true
}

func (p *P) Filter() {
\tshared(false)
}
""")
        self.write(f"tree/{QUEUE}/a.go", "func end() {\n\tdelete(inFlight, 1)\n}\n\n"
                                         "func other() {\n\tdelete(backoff, 1)\n}\n")

    def test_only_hints_their_own_helpers_registrations_and_pods_in_flight_change(self) -> None:
        self.assertEqual([(one.function, one.mutated.strip()) for one in all_mutants(self.tree)], [
            ("end", ""),
            ("hint", "if _, ok := own(a); !(ok && shared(a)) {"),
            ("hint", "if _, ok := own(a); ok || shared(a) {"),
            ("hint", "return fwk.QueueSkip, nil"),
            ("own", "return false"),
            ("EventsToRegister", "return []Event{{ActionType: fwk.Delete}}"),
            ("EventsToRegister", "return []Event{{ActionType: fwk.Add}}"),
            ("EventsToRegister", "return []Event{{ActionType: 0}}")])

    def test_a_mutant_alters_its_own_line(self) -> None:
        mutant = all_mutants(self.tree)[0]
        self.assertEqual(mutant.applied_to((self.tree / mutant.file).read_text()),
                         "func end() {\n\n}\n\nfunc other() {\n\tdelete(backoff, 1)\n}\n")

    def test_the_seed_alone_decides_the_order(self) -> None:
        mutants = all_mutants(self.tree)
        first = list(shuffled_by_area(mutants, 1)["hint"])
        self.assertEqual(list(shuffled_by_area(mutants[::-1], 1)["hint"]), first)
        self.assertNotEqual(list(shuffled_by_area(mutants, 2)["hint"]), first)


if __name__ == "__main__":
    unittest.main()
