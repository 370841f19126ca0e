"""Checks the table of faults.md against the defects and the real outcomes: faults_test.py PROGRAM.

With UPDATE_PINS=1, the test rewrites the table, which is the last thing on its page.
"""

import json
import os
import subprocess
import sys
import unittest
from pathlib import Path

import yaml

PROGRAM = sys.argv.pop()
PAGE = Path("docs/faults.md")
CATALOGUE = yaml.safe_load(Path("reference/releases/defects.yaml").read_bytes())
HIDDEN = {"race": "A race that no hold can force", "plugin": "Needs a plugin of your own",
          "inside": "Shows only inside the scheduler"}


def listed(topic):
    return json.loads(subprocess.check_output([PROGRAM, "list", topic, "--json"]))[topic]


def read(path):
    return json.loads(Path("corpus", path).read_text(encoding="utf-8"))


RELEASES = [release for release in listed("releases") if release["name"] != "ideal"][-3:]
NEWEST = RELEASES[-1]


def evidence(defect, cases):
    """How the newest binary failed a case for the defect, or else why it cannot."""
    (run,) = (run for run in read(f"observed/{NEWEST['patches'][-1]}.json")["runs"]
              if (run["driver"], run["scenarios"]) == ("conform", "corpus/scenarios/cluster"))
    for case in cases:
        if run["outcomes"].get(case) in ("lost", "fail"):
            assert "hidden" not in CATALOGUE[defect], defect
            return f"`{run['outcomes'][case]}` in [{case}](../corpus/scenarios/cluster/{case}.json)"
    known = read(f"known/kubernetes-{NEWEST['name']}.json")["failures"]
    shown = [failure["name"] for failure in known if failure["name"] in cases]
    return HIDDEN[CATALOGUE[defect]["hidden"]] + "".join(
        f"; the library fails {case}" for case in shown[:1])


def table():
    all_cases = listed("cases")
    rows = ["| Id | Defect | Upstream | Also in | Evidence | Proposed fix |", "|---" * 6 + "|"]
    for defect in listed("defects"):
        name = defect["name"]
        if name not in NEWEST["defects"]:
            continue
        cases = [case["name"] for case in all_cases if name in case["defects"]]
        cells = [f"[{name}](../corpus/defects/{name}.json)", defect["description"],
                 ", ".join(map(str, defect["upstream"][:1])),
                 ", ".join(older["name"] for older in RELEASES[:-1] if name in older["defects"]),
                 evidence(name, cases), CATALOGUE[name]["fix"]]
        rows.append("| " + " | ".join(cells) + " |")
    return "\n".join(rows) + "\n"


class Faults(unittest.TestCase):
    def test_the_page_has_each_defect_with_its_evidence(self):
        text = PAGE.read_text(encoding="utf-8")
        wanted = text[:text.index("| Id |")] + table()
        if os.environ.get("UPDATE_PINS"):
            PAGE.write_text(wanted, encoding="utf-8")
        self.assertEqual(text, wanted)

    def test_the_introduction_names_the_releases_of_the_table(self):
        introduction = PAGE.read_text(encoding="utf-8").partition("\n## ")[0]
        for release in RELEASES:
            self.assertIn(release["patches"][-1], introduction)


if __name__ == "__main__":
    unittest.main()
