"""Compares rollouts with those of a real kube-controller-manager.

    rollouts_test.py SCHEDCHECK [all]

The test stands in for the scheduler and the kubelets. It changes a workload's image, and then lets
one new pod become ready at a time. Before each of these steps it gives schedcheck the manifest and
the pods, and schedcheck has to name the deletions and the creations that follow, in their order.
"""
import collections
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

from server import api_server, path_of, process

BINARIES = Path(os.environ["SCHEDCHECK_KUBE_BIN"])
NODES = ["n1", "n2", "n3", "n4"]
# How long to watch for unexpected writes once a controller has made all the expected ones.
QUIET_SECONDS = 0.4

Case = collections.namedtuple("Case", "kind spec change", defaults=[{}])
# What a controller does in one step: how many pods it deletes, and how many it creates while those
# are terminating, and once they are gone.
Step = collections.namedtuple("Step", "deleted created_at_once created_afterwards")


def rolling(key, **fields):
    return {key: {"type": "RollingUpdate", "rollingUpdate": fields}}


QUICK = [
    Case("Deployment", {"replicas": 4}),
    Case("Deployment", {"replicas": 3, "strategy": {"type": "Recreate"}}),
    Case("Deployment", {"replicas": 3, **rolling("strategy", maxSurge=0, maxUnavailable=1)}),
    Case("Deployment", {"replicas": 2}, {"paused": True}),
    Case("StatefulSet", {"replicas": 3, **rolling("updateStrategy", partition=1)}),
    Case("StatefulSet", {"replicas": 2, "updateStrategy": {"type": "OnDelete"}}),
    Case("DaemonSet", rolling("updateStrategy", maxUnavailable=2)),
    Case("DaemonSet", rolling("updateStrategy", maxSurge=1, maxUnavailable=0))]
MORE = [
    *[Case("Deployment", {"replicas": replicas,
                          **rolling("strategy", maxSurge=surge, maxUnavailable=unavailable)})
      for replicas in (1, 5)
      for surge, unavailable in [(1, 0), (2, 1), (0, 2), ("50%", "50%"), (0, "10%"), ("100%", 0)]],
    Case("Deployment", {"replicas": 2}, {"replicas": 2, "strategy": {"type": "Recreate",
                                                                     "rollingUpdate": None}}),
    Case("Deployment", {"replicas": 5}, {"replicas": 3}),
    Case("StatefulSet", {"replicas": 3}),
    Case("StatefulSet", {"replicas": 3, "podManagementPolicy": "Parallel"}),
    Case("StatefulSet", {"replicas": 2}, {"replicas": 4}),
    Case("StatefulSet", {"replicas": 2, **rolling("updateStrategy", partition=2)}),
    Case("StatefulSet", {"replicas": 3, "ordinals": {"start": 5},
                         **rolling("updateStrategy", partition=1)}),
    Case("DaemonSet", {}),
    Case("DaemonSet", {"updateStrategy": {"type": "OnDelete"}}),
    Case("DaemonSet", rolling("updateStrategy", maxUnavailable="30%")),
    Case("DaemonSet", rolling("updateStrategy", maxSurge="50%", maxUnavailable=0))]


def manifest_of(case, namespace, image, change):
    labels = {"app": "w"}
    template = {"metadata": {"labels": labels},
                "spec": {"containers": [{"name": "app", "image": image}]}}
    return {"apiVersion": "apps/v1", "kind": case.kind,
            "metadata": {"name": "w", "namespace": namespace},
            "spec": {"selector": {"matchLabels": labels}, "template": template,
                     **case.spec, **change}}


def status(is_ready):
    return {"phase": "Running",
            "conditions": [{"type": "Ready", "status": str(is_ready),
                            "lastTransitionTime": "2020-01-01T00:00:00Z"}]}


def is_ready(pod):
    return any(one["type"] == "Ready" and one["status"] == "True"
               for one in pod["status"].get("conditions", []))


def name_of(pod):
    return pod["metadata"]["name"]


def controller_labels(kind):
    table = yaml.safe_load(Path("model/api/workloads.yaml").read_text())["workloads"]
    return next(set(entry["labels"]) for entry in table
                if entry["group"] == "apps" and kind in entry["kinds"])


class Rollout:
    """One case. Methods that wait are generators, so that all cases can share one thread."""

    def __init__(self, client, case, namespace):
        self.client, self.case, self.namespace = client, case, namespace
        self.pods_path = f"/api/v1/namespaces/{namespace}/pods"
        self.steps = 0

    def pods(self):
        return [{"apiVersion": "v1", "kind": "Pod", **pod}
                for pod in self.client.send("GET", self.pods_path)[1]["items"]]

    def set_status(self, pod, ready):
        self.client.send("PATCH", f"{self.pods_path}/{name_of(pod)}/status",
                         {"status": status(ready)})

    def bind_pending(self):
        for number, pod in enumerate(self.pods()):
            if "nodeName" in pod["spec"]:
                continue
            node = NODES[number % len(NODES)]
            if self.case.kind == "DaemonSet":
                terms = next(iter(pod["spec"]["affinity"]["nodeAffinity"].values()))
                node = terms["nodeSelectorTerms"][0]["matchFields"][0]["values"][0]
            self.client.send("POST", f"{self.pods_path}/{name_of(pod)}/binding",
                             {"metadata": {"name": name_of(pod)}, "target": {"name": node}})
            self.set_status(pod, False)

    def until(self, is_done, quiet=0):
        deadline = time.monotonic() + 30
        while not is_done() and time.monotonic() < deadline:
            yield
        deadline = time.monotonic() + quiet
        while time.monotonic() < deadline:
            yield

    def start(self):
        self.client.create({"apiVersion": "v1", "kind": "Namespace",
                            "metadata": {"name": self.namespace}})
        account = f"/api/v1/namespaces/{self.namespace}/serviceaccounts/default"
        yield from self.until(lambda: self.client.answers(account))
        first = manifest_of(self.case, self.namespace, "old", {})
        self.client.create(first)

        def is_up():
            self.bind_pending()
            for pod in self.pods():
                if "nodeName" in pod["spec"] and not is_ready(pod):
                    self.set_status(pod, True)
            found = self.client.send("GET", path_of(first) + "/w")[1]["status"]
            return (found.get("availableReplicas", found.get("numberAvailable"))
                    == self.case.spec.get("replicas", len(NODES)))

        yield from self.until(is_up)
        assert is_up(), self.case

    def predicted(self, manifest, pods):
        """Returns the writes that schedcheck predicts for the next step, as (verb, pod name)."""
        nodes = self.client.send("GET", "/api/v1/nodes")[1]["items"]
        items = [*({"apiVersion": "v1", "kind": "Node", **node} for node in nodes), *pods, manifest]
        done = subprocess.run(
            [sys.argv[1], "check", "-", "--release", "1.34", "--changes", "0", "--json"],
            input=json.dumps({"apiVersion": "v1", "kind": "List", "items": items}),
            capture_output=True, text=True, check=False)
        assert done.returncode != 2, done.stderr
        return [(write.split()[0], write.split("/")[-1])
                for one in json.loads(done.stdout)["limitations"]
                if one["kind"] == "rollout-started" for write in one["details"]]

    def compare_step(self, manifest, pods, trigger):
        writes = self.predicted(manifest, pods)
        verbs = collections.Counter(verb for verb, _ in writes)
        waits = verbs["delete"] > 0
        wanted = Step(verbs["delete"] + verbs["terminate"], 0 if waits else verbs["create"],
                      verbs["create"] if waits else 0)
        known = {pod["metadata"]["uid"] for pod in pods}

        def created():
            return [pod for pod in self.pods() if pod["metadata"]["uid"] not in known]

        def terminating():
            return [pod for pod in self.pods() if "deletionTimestamp" in pod["metadata"]]

        trigger()
        yield from self.until(lambda: len(terminating()) >= wanted.deleted
                              and len(created()) >= wanted.created_at_once, QUIET_SECONDS)
        deleted, at_once = terminating(), len(created())
        for pod in deleted:
            self.client.send("DELETE", f"{self.pods_path}/{name_of(pod)}?gracePeriodSeconds=0")
        yield from self.until(lambda: len(created()) >= verbs["create"], QUIET_SECONDS)
        real = Step(len(deleted), at_once, len(created()) - at_once)
        assert real == wanted, (self.case, self.steps, real, writes)
        if self.case.kind == "StatefulSet":
            assert writes == [*(("delete", name_of(pod)) for pod in deleted),
                              *(("create", name_of(pod)) for pod in created())], self.case
        for pod in created():
            assert set(pod["metadata"]["labels"]) == {"app"} | controller_labels(self.case.kind)
        self.steps += 1
        self.bind_pending()

    def run(self):
        yield from self.start()
        manifest = manifest_of(self.case, self.namespace, "new", self.case.change)
        yield from self.compare_step(
            manifest, self.pods(),
            lambda: self.client.send("PATCH", path_of(manifest) + "/w", manifest))
        while True:
            pods = self.pods()
            unready = next((pod for pod in pods if not is_ready(pod)), None)
            if unready is None:
                return
            unready["status"] = status(True)
            yield from self.compare_step(manifest, pods, lambda: self.set_status(unready, True))


def run_together(rollouts, log):
    running = [rollout.run() for rollout in rollouts]
    while running:
        log()
        running = [one for one in running if next(one, "ended") != "ended"]
        time.sleep(0.03)


def main():
    cases = QUICK + (MORE if sys.argv[2:] == ["all"] else [])
    with api_server(BINARIES) as client, tempfile.TemporaryDirectory() as folder:
        for name in NODES:
            client.create({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name},
                           "status": {"capacity": {"pods": "110"}}})
            client.send("PATCH", f"/api/v1/nodes/{name}", {"spec": {"taints": None}})
        client.write_kubeconfig(folder)
        with process([BINARIES / "kube-controller-manager", "--kubeconfig=kubeconfig",
                      "--secure-port=0", "--leader-elect=false", "--kube-api-qps=1000",
                      "--kube-api-burst=1000",
                      "--controllers=deployment,replicaset,statefulset,daemonset,serviceaccount"],
                     Path(folder)) as log:
            rollouts = [Rollout(client, case, f"case-{i}") for i, case in enumerate(cases)]
            run_together(rollouts, log)
    print(f"{len(cases)} rollouts agree in all {sum(one.steps for one in rollouts)} steps")


if __name__ == "__main__":
    main()
