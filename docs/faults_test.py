"""Holds the table of faults.md to the defects and to what was observed: faults_test.py PROGRAM.

UPDATE_PINS=1 rewrites the table, which ends its page.
"""

import json
import os
import subprocess
import sys
import unittest
from pathlib import Path

PROGRAM = sys.argv.pop()
PAGE = Path("docs/faults.md")
BINARY = {"binary": "1.34.3", "featureGates": ""}


def listed(topic):
    return json.loads(subprocess.check_output([PROGRAM, "list", topic, "--json"]))[topic]


def read(path):
    return json.loads(Path("corpus", path).read_text(encoding="utf-8"))


def on_binary(defect, cases):
    runs = read("defects-observed.json")["runs"]
    run = next(one for one in runs if BINARY.items() <= one.items())
    if run["outcomes"].get(defect) in ("lost", "fail"):
        return run["outcomes"][defect]
    cluster = read("cluster-observed.json")
    for case in (case for case in cases if case in cluster["outcomes"]):
        outcome = cluster["outcomes"][case][cluster["runs"].index(BINARY)]
        if outcome in ("lost", "fail"):
            return f"{outcome}, in [{case}](../corpus/scenarios/cluster/{case}.json)"
    return "not confirmed"


def fails_as_library(release, cases):
    known = Path("known", f"kubernetes-{release}.json")
    return Path("corpus", known).exists() and any(
        failure["name"] in cases for failure in read(known)["failures"])


def table():
    releases = [one for one in listed("releases") if one["name"] != "ideal"][-3:]
    all_cases = listed("cases")
    rows = ["| Id | Fault | Upstream | In | Binary | Code |", "|---|---|---|---|---|---|"]
    for defect in listed("defects"):
        name = defect["name"]
        having = [one["name"] for one in releases if name in one["defects"]]
        cases = [case["name"] for case in all_cases if name in case["defects"]]
        cells = [f"[{name}](../corpus/defects/{name}.json)", defect["description"],
                 ", ".join(map(str, defect["upstream"][:1])), ", ".join(having),
                 on_binary(name, cases) if "1.34" in having else "not in 1.34",
                 ", ".join(one for one in having if fails_as_library(one, cases))]
        if having:
            rows.append("| " + " | ".join(cells) + " |")
    return "\n".join(rows) + "\n"


class Faults(unittest.TestCase):
    def test_the_page_has_each_fault_with_its_evidence(self):
        text = PAGE.read_text(encoding="utf-8")
        wanted = text[:text.index("| Id |")] + table()
        if os.environ.get("UPDATE_PINS"):
            PAGE.write_text(wanted, encoding="utf-8")
        self.assertEqual(text, wanted)


if __name__ == "__main__":
    unittest.main()
