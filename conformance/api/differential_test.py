"""Compares schedcheck's decoding, admission and update rules with a real API server.

    SCHEDCHECK_KUBE_BIN=DIR differential_test.py API_ANSWERS COUNT [SEED]

The test sends random manifests and updates to kube-apiserver as dry runs with strict field
validation. Some are sent as generated, and some with one mistake. schedcheck has to refuse exactly
those that the server refuses, and to agree on each field of an admitted pod that a plugin can read.
"""
import collections
import copy
import fractions
import json
import os
import pathlib
import random
import re
import subprocess
import sys

import yaml

import mistakes
import updates
from manifests import GLOBAL, NAMESPACED, PREFERRED, WORKLOADS, Manifests, manifest
from server import api_server, path_of, wait_until

KINDS = yaml.safe_load((pathlib.Path(__file__).parents[2] / "model/api/kinds.yaml").read_text())
SUFFIXES = {"m": fractions.Fraction(1, 1000), "": 1, "k": 10**3, "M": 10**6, "G": 10**9,
            "Ki": 2**10, "Mi": 2**20, "Gi": 2**30}
# A user's input may omit classes that the cluster has, so schedcheck only warns of these errors.
ABSENT_FROM_CLUSTER = re.compile(r"no PriorityClass with name|RuntimeClass .* not found")
# Later releases accept these, and schedcheck validates a manifest in the same way for all releases.
ACCEPTED_LATER = re.compile(r"may not be set for non-init containers|a DNS-1035 label|"
                            r"initContainers\[\d\].restartPolicy: Unsupported value: \"Never\"")
# The server drops these fields before validation: the first because a feature gate is off in 1.34,
# and the second if the pod's RuntimeClass makes the toleration redundant.
DROPPED_UNSEEN = re.compile(r"initContainers\[\d\].restartPolicy|spec.tolerations\[\d\]")
DAEMON_TOLERATIONS = [("not-ready", "NoExecute"), ("unreachable", "NoExecute")] + [
    (key, "NoSchedule")
    for key in ("disk-pressure", "memory-pressure", "pid-pressure", "unschedulable")]


def readable_part(value, notation):
    """Normalizes the part of a value that plugins can read, given its type in kinds.yaml."""
    if isinstance(notation, list):
        items = [readable_part(item, notation[0]) for item in value]
        # If a label key is listed twice, the server adds its requirement twice and schedcheck once,
        # so duplicates are dropped.
        return [item for i, item in enumerate(items)
                if item not in items[:i] or not isinstance(item, dict) or "values" not in item]
    if isinstance(notation, dict):
        fields = {key: readable_part(value[key], inner) for key, inner in notation.items()
                  if value.get(key) is not None}
        # Empty fields are dropped, except those for which empty and absent mean different things.
        return {key: field for key, field in fields.items()
                if field or key in ("labelSelector", "namespaceSelector", "tolerationSeconds")}
    if notation.startswith("[]"):
        return readable_part(value, [notation[2:]])
    if notation.startswith("map "):
        return {key: readable_part(item, notation[4:]) for key, item in value.items()}
    if notation == "quantity":
        digits, suffix = re.fullmatch(r"([\d.]+)(\w*)", str(value)).groups()
        return fractions.Fraction(digits) * SUFFIXES[suffix]
    return readable_part(value, KINDS["types"][notation]) if notation in KINDS["types"] else value


def pod_of(workload):
    """Returns the pod that the controller would create from a stored workload."""
    spec = workload["spec"].get("jobTemplate", workload)["spec"]
    pod = manifest("Pod", "made", workload["metadata"]["namespace"],
                   spec=copy.deepcopy(spec["template"]["spec"]))
    pod["metadata"] |= {key: value for key, value in spec["template"]["metadata"].items()
                        if key in ("labels", "annotations")}
    if workload["kind"] == "StatefulSet":
        claims = [claim["metadata"].get("name") for claim in spec.get("volumeClaimTemplates", [])]
        pod["spec"] |= {"hostname": "made", "subdomain": spec["serviceName"], "volumes": [
            *(one for one in pod["spec"].get("volumes", []) if one["name"] not in claims),
            *({"name": name, "persistentVolumeClaim": {"claimName": "claim-of-set"}}
              for name in dict.fromkeys(claims))]}
    if workload["kind"] == "DaemonSet":
        tolerations = pod["spec"].setdefault("tolerations", [])
        on_host = [("network-unavailable", "NoSchedule")] * pod["spec"].get("hostNetwork", False)
        for key, effect in DAEMON_TOLERATIONS + on_host:
            new = {"key": "node.kubernetes.io/" + key, "operator": "Exists", "effect": effect}
            timeless = {"tolerationSeconds": 0}
            tolerations[:] = [new if one | timeless == new | timeless else one
                              for one in tolerations]
            tolerations += [] if new in tolerations else [new]
    return pod


def scheduling_fields(pod, kind):
    spec = readable_part(pod["spec"], KINDS["kinds"]["Pod"]["fields"]["spec"])
    # The service account's token volume is dropped, since plugins read nothing of it. So are a
    # StatefulSet's volumes, since its claims are added to each pod and not to the template.
    spec["volumes"] = [one for one in spec.get("volumes", [])
                       if kind != "StatefulSet" and not one["name"].startswith("kube-api-access-")]
    return spec | ({"labels": pod["metadata"].get("labels") or {}} if kind == "Pod" else {})


class Comparison:
    def __init__(self, server, answers, rng):
        self.server, self.answers, self.rng = server, answers, rng
        self.make = Manifests(rng)
        self.cluster = []
        self.namespaces = ["plain"] * 4 + [f"ranged-{i}" for i in range(4)]
        self.tally = collections.Counter()

    def add(self, one):
        self.server.create(one)
        self.cluster.append(one)

    def wait_for_admission(self, namespace, spec, is_seen):
        """Waits until the admission plugins, which read through informers, have seen a change."""
        pod = manifest("Pod", "probe", namespace,
                       spec={"containers": [{"name": "a", "image": "a"}], **spec})
        wait_until("admission", lambda: is_seen(*self.server.dry_run("POST", path_of(pod), pod)))

    def set_up(self):
        # The model takes every kubelet to support these resizes.
        self.server.create({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "node-1"},
                            "status": {"declaredFeatures": [
                                "InPlacePodLevelResourcesVerticalScaling",
                                "InPlacePodVerticalScalingInitContainers"],
                                "allocatable": {"cpu": "1k", "memory": "1Ei"}}})
        for name in dict.fromkeys(self.namespaces):
            self.server.create(manifest("Namespace", name))
            self.server.create(manifest("ServiceAccount", "default", name))
            if name != "plain":
                self.add(self.make.make("LimitRange", "range", name))
        self.add(manifest("RuntimeClass", "runc", handler="runc"))
        self.add(manifest("RuntimeClass", "gvisor", handler="runsc", scheduling={
            "nodeSelector": {"sandbox": "gvisor"}, "tolerations": self.make.tolerations()},
            overhead={"podFixed": {"cpu": "250m"}}))
        self.add(self.make.make("RuntimeClass", "kata", None))
        self.add(manifest("PriorityClass", "high", value=1000))
        self.add(manifest("PriorityClass", "patient", value=50, preemptionPolicy="Never"))
        self.wait_for_admission("plain", {"priorityClassName": "patient"}, lambda ok, _: ok)

    def add_default_class(self):
        self.add(manifest("PriorityClass", "usual", value=10, globalDefault=True))
        self.wait_for_admission("plain", {}, lambda ok, pod: ok and pod["spec"]["priority"] == 10)

    def ask(self, request):
        print(json.dumps(request), file=self.answers.stdin, flush=True)
        return json.loads(self.answers.stdout.readline())

    def differ(self, *lines):
        self.tally["differences"] += 1
        print("\n  ".join(str(line) for line in lines), flush=True)

    def compare_verdicts(self, what, is_accepted, reply, answer, *details):
        """Records a difference if only one side accepts. Returns whether both accept."""
        message = "accepted" if is_accepted else reply["message"]
        if ABSENT_FROM_CLUSTER.search(message) or ACCEPTED_LATER.search(message):
            self.tally["not compared"] += 1
            return False
        self.tally[f"{what} {'accepted' if is_accepted else 'refused'}"] += 1
        if is_accepted == ("refusal" in answer):
            self.differ(f"kube-apiserver: {message:.400}",
                        f"schedcheck: {answer.get('refusal', 'accepted'):.400}", *details)
        return is_accepted and "refusal" not in answer

    def draw(self, kind, name):
        return self.make.make(kind, name, self.rng.choice(self.namespaces))

    def try_manifest(self, name):
        kind = self.rng.choice(["Pod"] * 16 + WORKLOADS * 2 + GLOBAL + NAMESPACED)
        sent, mistake = self.draw(kind, name), "as drawn"
        path = path_of(sent)
        if self.rng.random() < 0.75:
            # The kind and the namespace determine the URL, so they get no mistakes.
            paths = [one for one in mistakes.paths_in(sent)
                     if one not in [("kind",), ("apiVersion",), ("metadata",),
                                    ("metadata", "namespace")]]
            sent, mistake = mistakes.with_mistake(self.rng, sent, paths, self.draw(kind, name))
        is_accepted, reply = self.server.dry_run("POST", path, sent)
        if is_accepted and kind in WORKLOADS:
            spec = reply["spec"].get("jobTemplate", reply)["spec"]
            pod = pod_of(reply)
            is_accepted, reply = self.server.dry_run("POST", path_of(pod), pod)
            is_idle = 0 in [spec.get(key) for key in ("replicas", "parallelism", "completions")]
            if is_idle and not is_accepted:
                self.tally["not compared"] += 1
                return
            for claim in spec.get("volumeClaimTemplates", []) if is_accepted else []:
                claim = manifest("PersistentVolumeClaim", "made", pod["metadata"]["namespace"],
                                 spec=claim["spec"])
                is_allowed, refusal = self.server.dry_run("POST", path_of(claim), claim)
                is_accepted, reply = (is_accepted, reply) if is_allowed else (False, refusal)
        answer = self.ask({"manifests": "\n".join(map(json.dumps, [sent, *self.cluster]))})
        dropped = DROPPED_UNSEEN.search(answer.get("refusal", "")) if is_accepted else None
        # schedcheck treats an empty overhead as absent, and the RuntimeClass plugin does not.
        if '"overhead": {}' in json.dumps(sent) or (
                dropped and ("init" in dropped[0] or "runtimeClassName" in reply["spec"])):
            self.tally["not compared"] += 1
            return
        if not self.compare_verdicts("manifests", is_accepted, reply, answer, mistake,
                                     json.dumps(sent)) or reply["kind"] != "Pod":
            return
        self.tally["pods compared"] += 1
        theirs, ours = (scheduling_fields(pod, kind) for pod in (reply, answer["pods"][0]))
        if theirs != ours:
            self.differ(f"kube-apiserver has {mistakes.merge_patch(ours, theirs)}",
                        f"schedcheck has {mistakes.merge_patch(theirs, ours)}", json.dumps(sent))

    def try_update(self, name):
        kind = self.rng.choice(["Pod"] * 12 + ["Node"] * 2 + list(updates.BY_KIND))
        is_created = False
        while not is_created:
            # A Scenario has no LimitRanges, so the namespace is one that has none.
            drawn = self.make.make(kind, name, "plain")
            is_created, stored = self.server.send("POST", path_of(drawn), drawn)
        del stored["metadata"]["managedFields"]
        after, subresource = updates.updated(stored, self.make)
        # Mistakes go only into the fields of kinds.yaml, which are all that a Scenario validates.
        # They avoid `resources`, since a resize needs a subresource.
        fields = KINDS["kinds"][kind].get("fields", {}).get("spec", {})
        paths = [path for path in mistakes.paths_in(stored) if path[0] == "spec" and len(path) > 1
                 and path[1] in fields and "resources" not in path and PREFERRED not in path
                 and mistakes.at(stored, path) is not None]
        if paths and self.rng.random() < 0.25:
            after, subresource = mistakes.with_other_value(self.rng, stored, paths, stored)[0], ""
        patch = mistakes.merge_patch(stored, after)
        is_accepted, reply = self.server.dry_run(
            "PATCH", f"{path_of(stored)}/{name}{subresource}", patch)
        target = "/".join([kind, *(["plain"] if kind not in GLOBAL else []), name])
        if is_accepted and kind == "Pod" and "spec" in patch and reply["spec"] == stored["spec"]:
            # The server's defaulting has undone the edit. schedcheck lacks the defaults of fields
            # that no plugin reads.
            self.tally["not compared"] += 1
            return
        if is_accepted and kind == "Pod":
            # Admission puts back a default toleration that was removed. A Scenario has no
            # admission, so its patch gets the server's result.
            after["spec"]["tolerations"] = reply["spec"]["tolerations"]
            patch = mistakes.merge_patch(stored, after)
        answer = self.ask({"create": {"create": stored},
                           "patch": {"patch": target, "merge": patch}})
        self.compare_verdicts("updates", is_accepted, reply, answer, json.dumps(patch),
                              json.dumps(stored))


def main():
    program, count, seed = sys.argv[1], int(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 1
    binaries = pathlib.Path(os.environ["SCHEDCHECK_KUBE_BIN"])
    with api_server(binaries) as server, subprocess.Popen(
            [program, "1." + server.send("GET", "/version")[1]["minor"].rstrip("+")], text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE) as answers:
        comparison = Comparison(server, answers, random.Random(seed))
        comparison.set_up()
        for i in range(count):
            if i == count // 2:
                comparison.add_default_class()
            (comparison.try_update if i % 4 == 0 else comparison.try_manifest)(f"object-{i}")
    tally = comparison.tally
    print(", ".join(f"{number} {what}" for what, number in sorted(tally.items())))
    # A generator that draws only valid or only invalid objects would prove little.
    outcomes = ["pods compared"] + [f"{what} {verdict}" for what in ("manifests", "updates")
                                    for verdict in ("accepted", "refused")]
    assert all(tally[outcome] >= count / 20 for outcome in outcomes), "the cases are one-sided"
    assert tally["not compared"] <= count / 20, "too many cases were left out"
    sys.exit(1 if tally["differences"] else 0)


if __name__ == "__main__":
    main()
