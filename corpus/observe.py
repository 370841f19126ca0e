"""Runs a real kube-scheduler, and compares what it does with its file in corpus/observed.

Run it from the project root: observe.py PROGRAM FOLDER [RANDOM]. FOLDER has the binaries, and
RANDOM is the number of random scenarios to compare with the reference. With UPDATE_PINS=1, the
file is written instead. The tests then say whether the reference predicts the new outcomes.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]

METHOD = "`./dev real` ran `schedcheck conform --kube-bin`, on the binaries of `./dev kube`."
FOLDERS = ("corpus/scenarios/cluster", "corpus/defects")
SEED = 1


def conform(program: str, folder: str, gates: str, *arguments: str) -> list[Json]:
    command = [program, "conform", "--kube-bin", folder, "--json", *arguments]
    if gates:
        command += ["--feature-gates", gates]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if done.returncode == 2:
        sys.exit(2)
    results: list[Json] = json.loads(done.stdout)["results"]
    return results


def outcomes_of(program: str, folder: str, run: Json) -> dict[str, str]:
    """Of corpus/defects, only the scenarios that a real scheduler and API server can run count."""
    results = conform(program, folder, run["featureGates"], run["scenarios"])
    return {result["name"]: "lost" if result.get("lostWakeup") else result["outcome"]
            for result in sorted(results, key=lambda result: str(result["name"]))
            if run["scenarios"] == FOLDERS[0] or result["outcome"] in ("pass", "fail")}


def main(program: str, folder: str, random: str = "0") -> int:
    printed = subprocess.check_output([Path(folder, "kube-scheduler"), "--version"], text=True)
    (version,) = re.findall(r" v(1\.\d+\.\d+)", printed)
    path = Path("corpus/observed", version + ".json")
    stored = json.loads(path.read_bytes()) if path.exists() else {"binary": version, "runs": [
        {"featureGates": "", "driver": "conform", "method": METHOD, "scenarios": scenarios,
         "outcomes": {}} for scenarios in FOLDERS]}
    changes = []
    for run in (run for run in stored["runs"] if run["driver"] == "conform"):
        before, after = run["outcomes"], outcomes_of(program, folder, run)
        changes += [f"{name} {run['featureGates']}: {after.get(name)}, was {before.get(name)}"
                    for name in sorted(before | after) if before.get(name) != after.get(name)]
        run.update(method=METHOD, outcomes=after)
    failures = []
    if int(random):
        results = conform(program, folder, "", "--random", random, "--seed", str(SEED))
        failures = [f"{result['name']}: {result['outcome']}: {result['reason']}"
                    for result in results if result["outcome"] != "pass"]
        stored["random"] = {"seed": SEED, "scenarios": len(results), "differences": len(failures)}
    if os.environ.get("UPDATE_PINS"):
        path.write_text(json.dumps(stored, indent=2) + "\n", encoding="utf-8")
    else:
        failures += changes
    for failure in failures:
        print(f"{version}: {failure}")
    print(f"{version}: {len(changes)} outcomes differ from the stored ones, and "
          f"{len(failures)} checks failed, with {random} random scenarios")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
