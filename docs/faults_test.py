"""Checks the table of faults.md against the defects and the real outcomes: faults_test.py PROGRAM.

With UPDATE_PINS=1, the test rewrites the table, which is the last thing on its page.
"""

import json
import os
import subprocess
import sys
import unittest
from pathlib import Path

PROGRAM = sys.argv.pop()
PAGE = Path("docs/faults.md")
# The newest release whose real binary has a file in corpus/observed.
BINARY = "1.34.3"
BINARY_RELEASE = BINARY.rpartition(".")[0]


def listed(topic):
    return json.loads(subprocess.check_output([PROGRAM, "list", topic, "--json"]))[topic]


def read(path):
    return json.loads(Path("corpus", path).read_text(encoding="utf-8"))


def newest_releases():
    return [release for release in listed("releases") if release["name"] != "ideal"][-3:]


def observed(driver, scenarios):
    """The outcomes of BINARY with its default gates, by the name of the scenario."""
    (run,) = (run for run in read(f"observed/{BINARY}.json")["runs"]
              if (run["driver"], run["scenarios"], run["featureGates"]) == (driver, scenarios, ""))
    return run["outcomes"]


def evidence_from_binary(defect, cases):
    """How BINARY failed the defect's own scenario, or else one of the cases for the defect."""
    outcome = observed("independent", "corpus/defects").get(defect)
    if outcome in ("lost", "fail"):
        return outcome
    outcomes = observed("conform", "corpus/scenarios/cluster")
    for case in cases:
        if outcomes.get(case) in ("lost", "fail"):
            return f"{outcomes[case]}, in [{case}](../corpus/scenarios/cluster/{case}.json)"
    return "not confirmed"


def fails_as_library(release, cases):
    """Whether upstream's code of that release is known to fail one of the cases."""
    known = Path("known", f"kubernetes-{release}.json")
    return Path("corpus", known).exists() and any(
        failure["name"] in cases for failure in read(known)["failures"])


def table():
    releases = newest_releases()
    all_cases = listed("cases")
    rows = ["| Id | Defect | Upstream | In | Binary | Code |", "|---|---|---|---|---|---|"]
    for defect in listed("defects"):
        name = defect["name"]
        affected = [release["name"] for release in releases if name in release["defects"]]
        if not affected:
            continue
        cases = [case["name"] for case in all_cases if name in case["defects"]]
        cells = [f"[{name}](../corpus/defects/{name}.json)", defect["description"],
                 ", ".join(map(str, defect["upstream"][:1])), ", ".join(affected),
                 evidence_from_binary(name, cases) if BINARY_RELEASE in affected
                 else f"not in {BINARY_RELEASE}",
                 ", ".join(release for release in affected if fails_as_library(release, cases))]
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
        for release in newest_releases():
            self.assertIn(release["name"] + ".", introduction)


if __name__ == "__main__":
    unittest.main()
