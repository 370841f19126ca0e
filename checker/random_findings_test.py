"""A property test: a finding's scenario keeps each field that a plugin reads, of each named object.

    random_findings_test.py SCHEDCHECK [COUNT [FIRST_SEED]]
"""
import json
import random
import subprocess
import sys

from random_inputs_test import cluster

READ = {"Pod": ["spec.nodeSelector", "spec.affinity", "spec.topologySpreadConstraints",
                "spec.nodeName"],
        "Node": ["spec.taints", "spec.unschedulable", "status.allocatable.pods",
                 "status.allocatable.cpu"]}


def at(value, path):
    for key in path.split("."):
        value = (value or {}).get(key)
    return value


def read_fields(manifest, constraints):
    """A label is read if the pods' constraints mention its key."""
    fields = {path: at(manifest, path) for path in READ[manifest["kind"]]}
    fields["labels"] = {key: value for key, value in (at(manifest, "metadata.labels") or {}).items()
                        if json.dumps(key) in constraints}
    fields["requests"] = [at(one, "resources.requests")
                          for one in at(manifest, "spec.containers") or []]
    return fields


def compare(seed):
    """Returns the number of objects in the seed's findings that come from its input."""
    rng = random.Random(seed)
    objects = cluster(rng, rng.randint(1, 3), rng.choice(["web", "db", None]))
    done = subprocess.run(
        [sys.argv[1], "check", "-", "--json", "--changes", "1", "--all-findings", "--release",
         rng.choice(["1.31", "1.34", "1.37"])], capture_output=True, text=True, check=False,
        input=json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))
    given = {(one["kind"], one["metadata"]["name"]): one for one in objects}
    compared = 0
    for finding in json.loads(done.stdout)["findings"]:
        created = {}
        for step in finding["scenario"]["steps"]:
            if "create" in step:
                key = step["create"]["kind"], step["create"]["metadata"]["name"]
                created.setdefault(key, step["create"])
        constraints = json.dumps([given[key].get("spec") for key in created if key in given])
        for key in created.keys() & given.keys():
            compared += 1
            shown, real = (read_fields(one[key], constraints) for one in (created, given))
            assert shown == real, f"seed {seed}, {finding['id']}, {key}:\n{shown}\n{real}"
    return compared


def main():
    count = int(sys.argv[2]) if len(sys.argv) > 2 else 15
    first = int(sys.argv[3]) if len(sys.argv) > 3 else 1
    compared = sum(map(compare, range(first, first + count)))
    print(f"{count} inputs: {compared} objects in findings have kept their fields")
    sys.exit(0 if compared > count else 1)


if __name__ == "__main__":
    main()
