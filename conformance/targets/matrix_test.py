"""Checks the ready-made targets against their stored outcomes, and the table in the manual.

Run it from the project root. With UPDATE_PINS=1, it rewrites the table of docs/schedulers.md.
"""

import json
import os
import re
import unittest
from pathlib import Path

import yaml


def read(path):
    return yaml.load(Path(path).read_bytes(), yaml.CSafeLoader)


CASES = {path.stem: json.loads(path.read_bytes())
         for path in Path("corpus/scenarios/cluster").glob("*.json")}
FOLDERS = [Path("conformance/targets", name)
           for name in ("volcano", "volcano-agent", "yunikorn", "kai")]
KUBE = read("corpus/observed/1.37.3.json")
PAGE = Path("docs/schedulers.md")


def columns():
    (run,) = (run for run in KUBE["runs"]
              if run["driver"] == "conform" and run["scenarios"].endswith("cluster"))
    found = {f"kube-scheduler {KUBE['binary']}": run["outcomes"]}
    for folder in FOLDERS:
        observed = read(folder / "observed.json")
        found[f"{folder.name} {observed['version']}"] = observed["outcomes"]
    return found


def cell(outcomes, names):
    ran = [outcomes[name] for name in names if outcomes.get(name, "unsupported") != "unsupported"]
    return f"{ran.count('pass')} of {len(ran)}" if ran else "n/a"


def table():
    schedulers = columns()
    rows = {f"`{row['name']}`": [name for name, case in CASES.items()
                                 if row["name"] in case.get("needs", [])]
            for row in read("corpus/capabilities.json")["capabilities"] if row["seen"] == "api"}
    rows["**All cases**"] = list(CASES)
    lines = [["Capability", *schedulers], ["---", *["--:"] * len(schedulers)]]
    for title, names in rows.items():
        cells = [cell(outcomes, names) for outcomes in schedulers.values()]
        if set(cells[1:]) != {"n/a"}:
            lines.append([title, *cells])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


class Matrix(unittest.TestCase):
    def test_each_target_lists_exactly_the_failures_that_were_observed(self):
        for folder in FOLDERS:
            outcomes = read(folder / "observed.json")["outcomes"]
            self.assertEqual(
                [entry["name"] for entry in read(folder / "known.yaml")["failures"]],
                [name for name, outcome in outcomes.items() if outcome == "fail"], folder)

    def test_a_case_has_a_verdict_exactly_if_the_target_claims_what_it_needs(self):
        for folder in FOLDERS:
            claimed = set(read(folder / "target.yaml")["capabilities"])
            for name, outcome in read(folder / "observed.json")["outcomes"].items():
                runs = set(CASES[name].get("needs", [])) <= claimed
                self.assertIn(outcome, ("pass", "fail") if runs else ("unsupported",),
                              f"{folder}: {name}")

    def test_each_known_failure_has_a_line_of_source_or_an_upstream_number(self):
        for folder in FOLDERS:
            for entry in read(folder / "known.yaml")["failures"]:
                self.assertRegex(entry["reason"], r"\.go:\d+|#\d+|YUNIKORN-\d+", entry["name"])

    def test_the_manual_has_the_table(self):
        text = PAGE.read_text(encoding="utf-8")
        page, count = re.subn(r"^\| Capability \| kube-scheduler .*\n(\|.*\n)*", table(), text,
                              flags=re.MULTILINE)
        self.assertEqual(count, 1)
        if os.environ.get("UPDATE_PINS"):
            PAGE.write_text(page, encoding="utf-8")
        self.assertEqual(text, page)


if __name__ == "__main__":
    unittest.main()
