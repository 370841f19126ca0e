"""Repairs the faulty plugins of random_plugins_test.py, and checks the results.

    random_repairs_test.py SCHEDCHECK [COUNT [FIRST_SEED]]

Every refuted plugin must be repaired, unless it reads a field whose update emits no event, and
`check` must find nothing in a repaired one.
"""
import collections
import concurrent.futures
import json
import os
import sys
import tempfile
from pathlib import Path

from random_plugins_test import dump_of, generate, run


def repair(seed):
    """Returns what became of the seed's plugin, and what is wrong with that, if anything."""
    _, faulty, objects, has_events = generate(seed)
    with tempfile.TemporaryDirectory() as folder:
        plugin, fixed, cluster = (Path(folder, name + ".json") for name in ("a", "b", "cluster"))
        plugin.write_text(json.dumps(faulty, indent=1))
        cluster.write_text(json.dumps(dump_of(objects)))
        if run("prove", plugin)["results"][0]["outcome"] != "refuted":
            return "not refuted", None
        report = run("prove", plugin, "--fix", fixed)
        if not fixed.exists():
            if not has_events and "no event" in " ".join(report["fix"]["obstacles"]):
                return "without an event", None
            return "not repaired", report["caveats"] + [one["id"] for one in report["findings"]]
        if {**json.loads(fixed.read_text()), "events": []} != {**faulty, "events": []}:
            return "repaired", "more than `events` has changed"
        checked = run("check", cluster, "--plugin", fixed)
        if checked["verdict"] != "holds":
            return "repaired", checked["caveats"] + [one["id"] for one in checked["findings"]]
        return "repaired", None


def main():
    count = int(sys.argv[2]) if len(sys.argv) > 2 else 8
    first = int(sys.argv[3]) if len(sys.argv) > 3 else 1
    seeds = range(first, first + count)
    results = collections.Counter()
    failed = False
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as executor:
        for seed, (result, error) in zip(seeds, executor.map(repair, seeds)):
            results[result] += 1
            if error is not None:
                failed = True
                print(f"seed {seed}: {result}: {error}", flush=True)
    print(f"{count} plugins: " + ", ".join(f"{n} {result}" for result, n in results.most_common()))
    sys.exit(1 if failed or results["repaired"] == 0 else 0)


if __name__ == "__main__":
    main()
