"""A test scheduler that works in periodic rounds, as Volcano does, for the tests of `conform`.

Each round lists the nodes and the pods, and binds each pending pod to the first node that the
chosen Filters accept. By default there is no Filter. The other flags plant behaviours that the
harness has to cope with. It connects to the API server of $KUBECONFIG, which `conform` starts.
"""

import argparse
import http.client
import json
import os
import re
import ssl
import sys
import time
from fractions import Fraction
from pathlib import Path
from typing import Any

Manifest = dict[str, Any]

GROUPS = "/apis/example.com/v1"
SUFFIXES = {"": 1, "m": Fraction(1, 1000), "k": 10**3, "M": 10**6, "G": 10**9,
            "Ki": 2**10, "Mi": 2**20, "Gi": 2**30, "Ti": 2**40}


class Api:
    def __init__(self) -> None:
        config = json.loads(Path(os.environ["KUBECONFIG"]).read_text(encoding="utf-8"))
        cluster = config["clusters"][0]["cluster"]
        self.token = config["users"][0]["user"]["token"]
        self.connection = http.client.HTTPSConnection(
            cluster["server"].removeprefix("https://"),
            context=ssl.create_default_context(cafile=cluster["certificate-authority"]))

    def call(self, method: str, path: str, body: Manifest | None = None) -> Manifest:
        """Returns the reply even if it is an error, since a pod may be deleted at any time."""
        kind = "merge-patch+json" if method == "PATCH" else "json"
        self.connection.request(
            method, path, None if body is None else json.dumps(body),
            {"Authorization": f"Bearer {self.token}", "Content-Type": f"application/{kind}"})
        answer: Manifest = json.load(self.connection.getresponse())
        return answer

    def items(self, path: str) -> list[Manifest]:
        return list(self.call("GET", path)["items"])


def amount(quantity: str) -> Fraction:
    number, suffix = re.findall(r"([\d.]+)(\w*)", quantity)[0]
    return Fraction(number) * Fraction(str(SUFFIXES[suffix]))


def requests(pod: Manifest) -> dict[str, Fraction]:
    sums: dict[str, Fraction] = {}
    for container in pod["spec"]["containers"]:
        for resource, quantity in container.get("resources", {}).get("requests", {}).items():
            sums[resource] = sums.get(resource, Fraction(0)) + amount(quantity)
    return sums


def has_room(pod: Manifest, node: Manifest, pods: list[Manifest]) -> bool:
    assigned = [one for one in pods if one["spec"].get("nodeName") == node["metadata"]["name"]]
    allocatable = node["status"].get("allocatable", {})
    return len(assigned) < amount(allocatable.get("pods", "0")) and all(
        sum(requests(one).get(resource, 0) for one in [pod, *assigned])
        <= amount(allocatable.get(resource, "0")) for resource in requests(pod))


def tolerates(pod: Manifest, node: Manifest) -> bool:
    keys = {one.get("key") for one in pod["spec"].get("tolerations", [])}
    return None in keys or all(taint["key"] in keys for taint in node["spec"].get("taints", []))


def is_selected(pod: Manifest, node: Manifest) -> bool:
    wanted: dict[str, str] = pod["spec"].get("nodeSelector", {})
    return bool(wanted.items() <= node["metadata"].get("labels", {}).items())


def gang_of(pod: Manifest) -> str | None:
    name: str | None = pod["metadata"].get("labels", {}).get("gang")
    return name


def panic(reason: str) -> None:
    """Ends as a Go program does, with far more lines after the cause than a report shows."""
    print(f"panic: {reason}", *(f"goroutine {i} [select]:" for i in range(500)), sep="\n")
    sys.exit(2)


class Scheduler:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.api = Api()
        self.has_bound = False
        self.grouped: set[str] = set()
        # A creationTimestamp has only whole seconds, so the order of arrival is recorded here.
        self.arrivals: dict[str, int] = {}
        # For each pod, the nodes that existed at its last attempt.
        self.attempted_on: dict[str, set[str]] = {}
        # For each gang, the uids of all pods that were ever in it.
        self.members_seen: dict[str, set[str]] = {}

    def make_objects(self) -> None:
        """Creates objects that no pod owns, and exits if those of an earlier run still exist."""
        maps = "/api/v1/namespaces/kube-system/configmaps"
        queue = f"{GROUPS}/namespaces/default/queues/default"
        made = self.api.call("POST", maps, {"metadata": {"name": "state", "finalizers": ["a.b/c"]}})
        if (made["kind"] != "ConfigMap" or self.api.items(f"{GROUPS}/podgroups")
                or "labels" in self.api.call("GET", queue)["metadata"]):
            sys.exit("the objects of an earlier case are still there")
        self.api.call("PATCH", queue, {"metadata": {"labels": {"used": "true"}}})
        self.api.call("POST", f"{GROUPS}/namespaces/default/podgroups", {
            "apiVersion": "example.com/v1", "kind": "PodGroup", "metadata": {"name": "unowned"}})

    def admits(self, pod: Manifest, pods: list[Manifest]) -> bool:
        """Gives the pod a PodGroup. A leftover PodGroup of a deleted pod blocks all other pods."""
        metadata = pod["metadata"]
        owner = {"apiVersion": "v1", "kind": "Pod", "name": metadata["name"],
                 "uid": metadata["uid"]}
        if metadata["uid"] not in self.grouped:
            self.grouped.add(metadata["uid"])
            self.api.call("POST", f"{GROUPS}/namespaces/{metadata['namespace']}/podgroups", {
                "apiVersion": "example.com/v1", "kind": "PodGroup",
                "metadata": {"name": metadata["uid"], "ownerReferences": [owner]}})
        groups = {group["metadata"]["name"] for group in self.api.items(f"{GROUPS}/podgroups")}
        return groups <= {"unowned", *(one["metadata"]["uid"] for one in pods)}

    def node_for(self, pod: Manifest, nodes: list[Manifest], pods: list[Manifest]) -> str | None:
        if self.options.clogged and requests(pod):
            return None
        names = {node["metadata"]["name"] for node in nodes}
        if self.options.forgetful and self.attempted_on.get(pod["metadata"]["uid"]) == names:
            return None
        self.attempted_on[pod["metadata"]["uid"]] = names
        if self.options.pod_groups and not self.admits(pod, pods):
            return None
        for node in nodes:
            if (("resources" not in self.options.filter or has_room(pod, node, pods))
                    and ("taints" not in self.options.filter or tolerates(pod, node))
                    and ("selector" not in self.options.filter or is_selected(pod, node))):
                return str(node["metadata"]["name"])
        return None

    def bind(self, pod: Manifest) -> None:
        name, namespace = pod["metadata"]["name"], pod["metadata"]["namespace"]
        node = pod["spec"]["nodeName"]
        self.api.call("POST", f"/api/v1/namespaces/{namespace}/pods/{name}/binding",
                      {"metadata": {"name": name}, "target": {"name": node}})
        print(f"bound {namespace}/{name} to {node}", flush=True)
        self.has_bound = True

    def is_enough(self, gang: str, pods: list[Manifest]) -> bool:
        """Says whether the gang has its minimum, counting the members that were just assumed."""
        members = [pod for pod in pods
                   if gang_of(pod) == gang and "deletionTimestamp" not in pod["metadata"]]
        placed = sum("nodeName" in pod["spec"] for pod in members)
        seen = self.members_seen.setdefault(gang, set())
        seen.update(pod["metadata"]["uid"] for pod in members)
        if self.options.gangs == "counts-deleted":
            placed += len(seen) - len(members)
        group = self.api.call("GET", f"{GROUPS}/namespaces/default/gangs/{gang}")
        return bool(placed >= group["spec"]["minMember"])

    def priority_of(self, pod: Manifest) -> int:
        """Reads the PriorityClass and not spec.priority, as Volcano and KAI do."""
        name = pod["spec"].get("priorityClassName")
        if name is None:
            return 0
        found = self.api.call("GET", f"/apis/scheduling.k8s.io/v1/priorityclasses/{name}")
        return int(found.get("value", 0))

    def run_round(self) -> None:
        pods = self.api.items("/api/v1/pods")
        pending = [pod for pod in pods if "nodeName" not in pod["spec"]
                   and pod["spec"]["schedulerName"] == self.options.name
                   and not pod["spec"].get("schedulingGates")]
        nodes = self.api.items("/api/v1/nodes") if pending else []
        pending.sort(reverse=self.options.newest_first, key=lambda pod: self.arrivals.setdefault(
            pod["metadata"]["uid"], int(pod["metadata"]["resourceVersion"])))
        pending.sort(key=lambda pod: -self.priority_of(pod))
        if self.options.fragile and any(
                pod["spec"].get("nodeName") == "gone" for pod in pods if pending):
            panic("a pod's node is nil")
        units: dict[str, list[Manifest]] = {}
        for pod in pending:
            key = self.options.gangs and gang_of(pod)
            units.setdefault(key or pod["metadata"]["uid"], []).append(pod)
        for key, unit in units.items():
            assumed = []
            for pod in unit:
                if (node := self.node_for(pod, nodes, pods)) is not None:
                    pod["spec"]["nodeName"] = node
                    assumed.append(pod)
            if key == gang_of(unit[0]) and not self.is_enough(key, pods):
                for pod in assumed if self.options.gangs != "holds-room" else []:
                    del pod["spec"]["nodeName"]
                continue
            for pod in assumed:
                self.bind(pod)
            if assumed and self.options.one_per_round:
                return

    def run(self) -> None:
        if self.options.pod_groups:
            self.make_objects()
        while True:
            self.run_round()
            # The harness's first pod is bound quickly, so that its latency does not reveal the
            # period.
            time.sleep(self.options.period if self.has_bound else 0.05)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--period", type=float, required=True, help="seconds between rounds")
    parser.add_argument("--filter", action="append", default=[],
                        choices=["resources", "taints", "selector"])
    parser.add_argument("--name", default="default-scheduler", help="its schedulerName")
    parser.add_argument("--gangs", choices=["right", "holds-room", "counts-deleted"],
                        help="respect the label `gang`, rightly or with a fault")
    parser.add_argument("--fragile", action="store_true", help="crash at a pod on the node `gone`")
    parser.add_argument("--newest-first", action="store_true")
    parser.add_argument("--one-per-round", action="store_true", help="bind one pod in a round")
    parser.add_argument("--clogged", action="store_true", help="bind no pod that has requests")
    parser.add_argument("--forgetful", action="store_true",
                        help="retry a pod only when a node comes or goes")
    parser.add_argument("--pod-groups", action="store_true", help="make objects of its own")
    Scheduler(parser.parse_args()).run()


if __name__ == "__main__":
    main()
