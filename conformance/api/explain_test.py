"""Compares `explain` with a real kube-scheduler, on random clusters that have one pending pod.

    explain_test.py SCHEDCHECK [CLUSTERS] [SEED]

They must agree on whether the pod is bound, nominated or left pending, and on how many nodes each
plugin rejects according to the pod's PodScheduled condition.
"""
import collections
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from server import api_server, path_of, process, wait_until

BINARIES = Path(os.environ["SCHEDCHECK_KUBE_BIN"])
HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PLUGINS = {"were unschedulable": "NodeUnschedulable", "untolerated taint": "TaintToleration",
           "affinity/selector": "NodeAffinity", "[NodeAffinity]": "NodeAffinity",
           "free ports": "NodePorts", "Insufficient": "NodeResourcesFit",
           "Too many pods": "NodeResourcesFit", "affinity rules": "InterPodAffinity",
           "topology spread": "PodTopologySpread"}


def random_node(rng, name):
    labels = {HOST: name, "disk": rng.choice(["ssd", "hdd"])}
    if rng.random() < 0.85:
        labels[ZONE] = rng.choice("ab")
    room = {"cpu": str(rng.choice([1, 2, 4])), "memory": rng.choice(["2Gi", "4Gi"]),
            "pods": str(rng.choice([2, 9, 9]))}
    taints = [{"key": "team", "value": rng.choice("xy"),
               "effect": rng.choice(["NoSchedule", "PreferNoSchedule"])}]
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": labels},
            "spec": {"unschedulable": rng.random() < 0.12,
                     "taints": taints if rng.random() < 0.3 else None},
            "status": {"capacity": room}}


def random_pod(rng, name, nodes, chance):
    def selector():
        return {"matchLabels": {"app": rng.choice(["web", "db"])}}

    def terms():
        return {REQUIRED: [{"topologyKey": rng.choice([HOST, ZONE]), "labelSelector": selector()}]}

    container = {"name": "app", "image": "app", "resources": {"requests": {
        "cpu": rng.choice(["500m", "1", "2"]), "memory": rng.choice(["1Gi", "1Gi", "3Gi"])}}}
    if rng.random() < 0.25:
        container["ports"] = [{"containerPort": 80, "hostPort": 80}]
    pin = {"matchFields": [{"key": "metadata.name", "operator": "In",
                            "values": [rng.choice(nodes)]}]}
    affinities = {"podAffinity": terms(), "podAntiAffinity": terms(),
                  "nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [pin]}}}
    optional = {"nodeSelector": {"disk": "ssd"}, "tolerations": [{"key": "team", "value": "x"}],
                "topologySpreadConstraints": [{
                    "maxSkew": 1, "topologyKey": rng.choice([HOST, ZONE]),
                    "whenUnsatisfiable": "DoNotSchedule", "labelSelector": selector()}]}
    spec = {key: value for key, value in optional.items() if rng.random() < chance}
    spec["affinity"] = {key: value for key, value in affinities.items()
                        if rng.random() < chance / 1.5}
    return {"apiVersion": "v1", "kind": "Pod",
            "metadata": {"name": name, "namespace": "default", "labels": selector()["matchLabels"]},
            "spec": {**spec, "containers": [container], "automountServiceAccountToken": False,
                     "priorityClassName": "high" if rng.random() < chance * 1.5 else None}}


def random_cluster(seed):
    rng = random.Random(seed)
    names = [f"n{seed}-{i}" for i in range(rng.randint(1, 5))]
    objects = [random_node(rng, name) for name in names]
    for i in range(rng.randint(0, 2 * len(names))):
        objects.append(random_pod(rng, f"old-{seed}-{i}", names, 0.12))
        objects[-1]["spec"]["nodeName"] = rng.choice(names)
    return objects + [random_pod(rng, f"new-{seed}", names, 0.33)]


def url_of(manifest):
    return f"{path_of(manifest)}/{manifest['metadata']['name']}"


def observe(client, objects, pause):
    """Returns the objects as they were stored, and the pod after its first attempt."""
    stored = []
    for manifest in objects:
        if manifest is objects[-1]:
            time.sleep(pause)
        stored.append(client.create(manifest))
        if manifest["kind"] == "Node":
            untainted = {"spec": {"taints": manifest["spec"]["taints"]}}
            stored[-1] = client.send("PATCH", url_of(manifest), untainted)[1]
    pod = {}

    def is_tried():
        pod.update(client.send("GET", url_of(objects[-1]))[1])
        return pod["status"].get("conditions")

    wait_until("the scheduler", is_tried)
    for manifest in reversed(objects):
        client.send("DELETE", url_of(manifest), {"gracePeriodSeconds": 0})
    return stored, pod


def difference(row, pod, nodes):
    """Returns how the row of `explain` differs from what happened to the pod, or None."""
    node, nominated = pod["spec"].get("nodeName"), pod["status"].get("nominatedNodeName")
    outcome = "fits" if node else "preempts" if nominated else "unschedulable"
    if row["outcome"] != outcome:
        return f"the scheduler's outcome is {outcome}"
    if node:
        return None if node in row["nodes"] else f"the pod was bound to {node}"
    message = pod["status"]["conditions"][0]["message"].split("preemption:")[0]
    counts = collections.defaultdict(list)
    for count, reason in re.findall(r"[:,] (\d+) ([^,]*)", message):
        counts[next(PLUGINS[words] for words in PLUGINS if words in reason)].append(int(count))
    # A node that lacks two resources is counted for each. The total then settles that plugin.
    ours = row["reasons"]
    agrees = sum(ours.values()) == nodes and counts.keys() == ours.keys() and all(
        max(some) <= ours[plugin] <= sum(some) if plugin == "NodeResourcesFit"
        else ours[plugin] == sum(some) for plugin, some in counts.items())
    return None if agrees else message


def compare(client, seed, pause):
    stored, pod = observe(client, random_cluster(seed), pause)
    version = client.send("GET", "/version")[1]["gitVersion"].lstrip("v")
    run = subprocess.run([sys.argv[1], "explain", "-", "--json", "--release", version], text=True,
                         input=json.dumps({"apiVersion": "v1", "kind": "List", "items": stored}),
                         capture_output=True)
    assert run.returncode == 0, (seed, run.stdout, run.stderr)
    [row] = json.loads(run.stdout)["results"]
    nodes = sum(one["kind"] == "Node" for one in stored)
    planted = {**row, "reasons": {**row["reasons"], "NodePorts": nodes + 1}, "nodes": []}
    assert difference(planted, pod, nodes), "a wrong row goes unnoticed"
    return row, difference(row, pod, nodes)


def main():
    count = int(sys.argv[2]) if sys.argv[2:] else 25
    first = int(sys.argv[3]) if sys.argv[3:] else 1
    outcomes = collections.Counter()
    with api_server(BINARIES) as client, tempfile.TemporaryDirectory() as folder:
        client.write_kubeconfig(folder)
        wait_until("the namespace", lambda: client.answers("/api/v1/namespaces/default"))
        client.create({"apiVersion": "v1", "kind": "ServiceAccount",
                       "metadata": {"name": "default", "namespace": "default"}})
        client.create({"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass",
                       "metadata": {"name": "high"}, "value": 10})
        with process([BINARIES / "kube-scheduler", "--kubeconfig=kubeconfig", "--secure-port=0",
                      "--leader-elect=false"], Path(folder)):
            for seed in range(first, first + count):
                row, wrong = compare(client, seed, 0.1)
                # The scheduler may have seen the pod before the nodes.
                if wrong:
                    row, wrong = compare(client, seed, 3)
                assert not wrong, f"seed {seed}: {wrong}\n{json.dumps(row, indent=1)}"
                outcomes[row["outcome"]] += 1
    assert len(outcomes) == 3, outcomes
    print(f"{count} clusters agree: {dict(outcomes)}")


if __name__ == "__main__":
    main()
