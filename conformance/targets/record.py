"""Stores what a ready-made target did with the corpus, for the table in docs/schedulers.md.

Run it from the project root: record.py VERSION METHOD REPORT... Each REPORT is the output of
`schedcheck conform --level cluster --json` for the same target. They have to agree on every case.
"""

import json
import sys
from pathlib import Path


def main(version: str, method: str, *paths: str) -> int:
    reports = [json.loads(Path(path).read_bytes()) for path in paths]
    runs = [{row["name"]: row["outcome"] for row in report["results"]} for report in reports]
    unstable = sorted({name for run in runs for name, _ in run.items() ^ runs[0].items()})
    if unstable:
        print("the runs differ in", ", ".join(unstable), file=sys.stderr)
        return 1
    stored = {"version": version, "method": method, "runs": len(runs),
              "outcomes": dict(sorted(runs[0].items()))}
    Path("conformance/targets", reports[0]["target"], "observed.json").write_text(
        json.dumps(stored, indent=2) + "\n", encoding="utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
