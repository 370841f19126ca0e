"""A differential test: two ways of checking one random input must find the same finding ids.

    random_inputs_test.py SCHEDCHECK large|reductions [COUNT [FIRST_SEED]]

`large` tests slicing, on inputs that are too large to be explored as one world. The default run
must find every id that `--whole --changes 1` finds. `reductions` uses small inputs, whose ids must
be the same with reductions on and off.
"""
import concurrent.futures
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
APPS = ["web", "db", "cache"]

# This plugin has two planted bugs: its hints ignore the deletion of a pod in another namespace, and
# the relabelling of a pod that has the annotation `quiet`.
PLUGIN = {
    "apiVersion": "schedcheck/v1", "kind": "Plugin", "name": "OneDatabase",
    "filter": [{"name": "taken",
                "reject": "podsOn(node).exists(p, p.metadata.labels['app'] == 'db')"}],
    "events": [{"resource": "Node", "actions": ["Add"]},
               {"resource": "Pod", "actions": ["UpdatePodLabel"],
                "queue": "!('quiet' in new.metadata.annotations)"},
               {"resource": "Pod", "actions": ["Delete"],
                "queue": "old.metadata.namespace == pod.metadata.namespace"}]}


def term(rng):
    return {"topologyKey": rng.choice([HOST, HOST, ZONE]),
            "labelSelector": {"matchLabels": {"app": rng.choice(APPS)}},
            **({"namespaceSelector": {}} if rng.random() < 0.2 else {})}


def pod(rng, name, cpu, node=None, app=None):
    container = {"name": "c", "image": "pause", "resources": {"requests": {"cpu": f"{cpu}m"}}}
    spec, affinity = {"containers": [container]}, {}
    odds = 0.08 if node else 0.45
    if rng.random() < odds:
        affinity["podAntiAffinity"] = {REQUIRED: [term(rng) for _ in range(rng.randint(1, 2))]}
    if not node:
        if rng.random() < 0.3:
            affinity["podAffinity"] = {REQUIRED: [term(rng)]}
        if rng.random() < 0.3:
            spec["nodeSelector"] = {"pool": rng.choice("ab")}
        if rng.random() < 0.35:
            spec["topologySpreadConstraints"] = [{
                "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule",
                "topologyKey": rng.choice([HOST, ZONE]),
                "labelSelector": {"matchLabels": {"app": rng.choice(APPS)}}}]
    metadata = {"name": name, "labels": {"app": app or rng.choice(APPS)},
                "namespace": "team" if node and rng.random() < 0.15 else "default",
                **({"annotations": {"quiet": "yes"}} if rng.random() < 0.1 else {})}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata,
            "spec": {**spec, **({"affinity": affinity} if affinity else {}),
                     **({"nodeName": node} if node else {})}}


def cluster(rng, nodes, everywhere):
    """Returns nodes, their pods and one pending pod, which often fits on no node.

    If `everywhere` names an app, every node runs a pod of that app.
    """
    objects = []
    for i in range(nodes):
        name = f"n{i}"
        labels = {HOST: name, ZONE: rng.choice("abc"), "pool": rng.choice("ab")}
        spec = rng.choice([{}] * 5 + [{"unschedulable": True},
                                      {"taints": [{"key": "own", "effect": "NoSchedule"}]}])
        objects.append({"apiVersion": "v1", "kind": "Node", "spec": spec,
                        "metadata": {"name": name, "labels": labels},
                        "status": {"allocatable": {"cpu": rng.choice("2224"), "pods": "110"}}})
        for j in range(rng.randint(1, 3 if nodes > 3 else 2)):
            objects.append(pod(rng, f"p{i}-{j}", rng.choice([100, 600, 900]), name,
                               everywhere if j == 0 else None))
    return objects + [pod(rng, "new", rng.choice([100, 1500, 1950, 3900]))]


def ids(*words):
    done = subprocess.run([sys.argv[1], "check", *map(str, words), "--json", "--threads", "1"],
                          capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1, 3):
        raise AssertionError(f"{words}: exit {done.returncode}: {done.stderr}")
    report = json.loads(done.stdout)
    if not report["stats"]["complete"]:
        raise AssertionError(f"{words}: {report['caveats']}")
    return {one["id"] for one in report["findings"] + report["notes"]}


def compare(seed):
    """Returns the number of lost wake-ups, and the ids on which the two runs differ."""
    rng = random.Random(seed)
    is_large = sys.argv[2] == "large"
    nodes = rng.randint(1, 2)
    if is_large:
        nodes = rng.randint(41, 46) if seed % 5 == 0 else rng.randint(7, 14)
    has_plugin = rng.random() < 0.25
    objects = cluster(rng, nodes, "db" if has_plugin else rng.choice(APPS + [None]))
    with tempfile.TemporaryDirectory() as folder:
        words = [Path(folder, "cluster.json")]
        words[0].write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))
        if has_plugin:
            words += ["--plugin", Path(folder, "plugin.json")]
            words[-1].write_text(json.dumps(PLUGIN))
        words += ["--release", rng.choice(["1.34", "1.34", "1.37", "1.31"])]
        found = ids(*words)
        wanted = ids(*words, *(["--whole", "--changes", 1] if is_large else ["--no-reductions"]))
    return (sum(one.startswith("no-lost") for one in wanted),
            wanted - found if is_large else wanted ^ found)


def main():
    count = int(sys.argv[3]) if len(sys.argv) > 3 else 6
    first = int(sys.argv[4]) if len(sys.argv) > 4 else 1
    seeds = range(first, first + count)
    lost_wakeups = differing = 0
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as executor:
        for seed, (found, difference) in zip(seeds, executor.map(compare, seeds)):
            lost_wakeups += found
            differing += bool(difference)
            if difference:
                print(f"seed {seed}: {sorted(difference)}", flush=True)
    print(f"{count} inputs with {lost_wakeups} kinds of lost wake-up in all: {differing} differ")
    sys.exit(1 if differing or lost_wakeups == 0 else 0)


if __name__ == "__main__":
    main()
