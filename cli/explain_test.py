"""Runs `explain` on small dumps: explain_test.py PROGRAM, from the project root."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = sys.argv.pop()
HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
CORDON = {"unschedulable": True,
          "taints": [{"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}]}


def stored(kind, name, labels=None, **parts):
    metadata = {"name": name, "uid": name, "resourceVersion": "1", "labels": labels or {},
                "creationTimestamp": "2026-01-01T00:00:00Z"}
    if kind in ("Pod", "PersistentVolumeClaim"):
        metadata["namespace"] = "shop"
    return {"apiVersion": "v1", "kind": kind, "metadata": metadata, **parts}


def node(name, labels=None, **spec):
    return stored("Node", name, {HOST: name, **(labels or {})}, spec=spec,
                  status={"allocatable": {"cpu": "2", "pods": "9"}})


def pod(name, labels=None, requests=None, status=None, **spec):
    container = {"name": "app", "image": "app", "env": [{"name": "KEY", "value": "s3cret"}],
                 "resources": {"requests": requests or {}, "limits": requests or {}}}
    return stored("Pod", name, labels, spec={"containers": [container], **spec},
                  status=status or {})


def avoiding(*apps):
    terms = [{"topologyKey": HOST, "labelSelector": {"matchLabels": {"app": app}}} for app in apps]
    return {"podAntiAffinity": {REQUIRED: terms}}


def failed(message):
    return {"conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable",
                            "message": message}]}


def zonal_volume(zone):
    term = {"matchExpressions": [{"key": ZONE, "operator": "In", "values": [zone]}]}
    size = {"storage": "1Gi"}
    claim = stored("PersistentVolumeClaim", "data", status={"phase": "Bound"}, spec={
        "accessModes": ["ReadWriteOnce"], "resources": {"requests": size}, "volumeName": "disk"})
    claim["metadata"]["annotations"] = {"pv.kubernetes.io/bind-completed": "yes"}
    return [claim, stored("PersistentVolume", "disk", status={"phase": "Bound"}, spec={
        "accessModes": ["ReadWriteOnce"], "capacity": size, "hostPath": {"path": "/data"},
        "claimRef": {"namespace": "shop", "name": "data", "uid": "data"},
        "nodeAffinity": {"required": {"nodeSelectorTerms": [term]}}})]


MOUNTS = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]


class Explain(unittest.TestCase):
    def run_on(self, objects, *flags, code=0):
        done = subprocess.run([PROGRAM, "explain", "-", *flags], text=True, capture_output=True,
                              input=json.dumps({"apiVersion": "v1", "kind": "List",
                                                "items": objects}), check=False)
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        self.assertNotIn("s3cret", done.stdout + done.stderr)
        return done.stdout + done.stderr

    def rows(self, objects, *flags, code=0):
        results = json.loads(self.run_on(objects, "--json", *flags, code=code))["results"]
        return {row["name"].removeprefix("Pod/shop/"): row for row in results}

    def test_a_cause_that_a_taint_hides_is_shown_for_every_node(self):
        taint = {"key": "gpu", "value": "yes", "effect": "NoSchedule"}
        row = self.rows([node("a", {"pool": "general"}), node("b", taints=[taint]),
                         pod("typo", nodeSelector={"pool": "genral"})])["typo"]
        self.assertEqual((row["outcome"], row["reasons"]),
                         ("unschedulable", {"NodeAffinity": 1, "TaintToleration": 1}))
        self.assertIn("gpu=yes:NoSchedule", row["rejections"][1]["cause"])
        self.assertIn("pool=genral", row["everywhere"][0]["cause"])

    def test_only_the_resource_that_is_lacking_is_named(self):
        row = self.rows([node("a"), pod("big", requests={"cpu": "1", "example.com/gpu": "8"})])
        self.assertEqual(row["big"]["rejections"][0]["cause"],
                         "it has too little allocatable example.com/gpu for a request of 8")

    def test_a_remedy_says_whether_the_release_retries_the_pod(self):
        objects = [node("a"), pod("db", {"app": "db"}, nodeName="a"),
                   pod("cache", affinity=avoiding("db", "web"))]
        for release, wakes, defects in (("1.36", False, ["B13"]), ("1.37", True, [])):
            row = self.rows(objects, "--release", release)["cache"]
            self.assertEqual(row["rejections"][0]["pods"], ["Pod/shop/db"])
            [deletion] = [one for one in row["remedies"]
                          if one["changes"] == [{"delete": "Pod/shop/db"}]]
            self.assertEqual((deletion["wakes"], deletion["defects"]), (wakes, defects))
            self.assertNotIn(HOST + '": null', json.dumps(row["remedies"]))

    def test_a_pod_whose_volume_is_in_a_cordoned_zone_needs_the_uncordon(self):
        row = self.rows([node("a", {ZONE: "a"}), node("b", {ZONE: "b"}, **CORDON),
                         *zonal_volume("b"), pod("pg", volumes=MOUNTS)])["pg"]
        self.assertEqual(row["reasons"], {"NodeUnschedulable": 1, "VolumeBinding": 1})
        first = row["remedies"][0]
        self.assertEqual((first["node"], first["changes"][0]["patch"]), ("b", "Node/b"))

    def test_a_claim_that_no_controller_has_bound_keeps_its_pod_pending(self):
        slow = {**stored("StorageClass", "slow"), "apiVersion": "storage.k8s.io/v1",
                "provisioner": "disk.example.com"}
        claim = stored("PersistentVolumeClaim", "new", status={"phase": "Pending"}, spec={
            "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}},
            "storageClassName": "slow"})
        mounts = [*MOUNTS, {"name": "new", "persistentVolumeClaim": {"claimName": "new"}}]
        row = self.rows([node("a", {ZONE: "a"}), slow, claim, *zonal_volume("a"),
                         pod("pg", volumes=mounts)])["pg"]
        self.assertEqual(row["outcome"], "unschedulable")
        self.assertEqual(row["rejections"][0]["cause"],
                         "a claim of the pod has yet to be bound "
                         "(PersistentVolumeClaim/shop/new, whose StorageClass is slow)")

    def test_only_a_pod_with_the_same_port_and_protocol_is_in_the_way(self):
        def listening(name, protocol, **spec):
            made = pod(name, **spec)
            made["spec"]["containers"][0]["ports"] = [
                {"containerPort": 53, "hostPort": 53, "protocol": protocol}]
            return made

        row = self.rows([node("a"), listening("udp", "UDP", nodeName="a"),
                         listening("tcp", "TCP", nodeName="a"), listening("dns", "TCP")])["dns"]
        self.assertEqual(row["rejections"][0]["pods"], ["Pod/shop/tcp"])
        self.assertEqual(row["remedies"][0]["changes"], [{"delete": "Pod/shop/tcp"}])

    def test_a_remedy_may_delete_several_pods(self):
        small = [pod(name, requests={"cpu": "1"}, nodeName="a") for name in "xy"]
        row = self.rows([node("a"), *small, pod("big", requests={"cpu": "2"})])["big"]
        self.assertIn([{"delete": "Pod/shop/x"}, {"delete": "Pod/shop/y"}],
                      [one["changes"] for one in row["remedies"]])

    def test_a_new_node_does_not_escape_an_anti_affinity_by_having_no_zone(self):
        affinity = avoiding("db")
        affinity["podAntiAffinity"][REQUIRED][0]["topologyKey"] = ZONE
        row = self.rows([node("a", {ZONE: "a"}), pod("db", {"app": "db"}, nodeName="a"),
                         pod("web", affinity=affinity)])["web"]
        [created] = [one["changes"][0]["create"] for one in row["remedies"]
                     if "create" in one["changes"][0]]
        self.assertEqual(created["metadata"]["labels"][ZONE], "a-new-one")

    def test_a_namespace_selector_needs_the_namespaces(self):
        affinity = avoiding("db")
        affinity["podAntiAffinity"][REQUIRED][0]["namespaceSelector"] = {"matchLabels": {"a": "b"}}
        objects = [node("a"), pod("db", {"app": "db"}, nodeName="a"), pod("web", affinity=affinity)]
        self.assertEqual(self.rows(objects, code=3)["web"]["outcome"], "unknown")
        objects.append(stored("Namespace", "shop", {"a": "b"}))
        self.assertEqual(self.rows(objects)["web"]["outcome"], "unschedulable")

    def test_a_pod_preempts_or_waits_for_its_victim_unless_its_policy_is_never(self):
        victim = pod("batch", requests={"cpu": "2"}, nodeName="a")
        urgent = {"requests": {"cpu": "2"}, "priority": 9}
        rows = self.rows([node("a"), victim, pod("urgent", **urgent),
                          pod("polite", preemptionPolicy="Never", **urgent)])
        self.assertEqual((rows["urgent"]["outcome"], rows["urgent"]["victims"]),
                         ("preempts", ["Pod/shop/batch"]))
        self.assertEqual(rows["polite"]["outcome"], "unschedulable")
        victim["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:30Z"
        victim["status"] = {"conditions": [{"type": "DisruptionTarget", "status": "True",
                                            "reason": "PreemptionByScheduler"}]}
        row = self.rows([node("a"), victim,
                         pod("urgent", status={"nominatedNodeName": "a"}, **urgent)])["urgent"]
        self.assertEqual(row["outcome"], "preempts")
        self.assertIn("waits for the end of Pod/shop/batch", row["summary"])

    def test_a_nominated_pod_takes_up_room(self):
        rows = self.rows([node("a"), pod("late", requests={"cpu": "1"}),
                          pod("first", requests={"cpu": "2"}, status={"nominatedNodeName": "a"})])
        self.assertEqual((rows["first"]["outcome"], rows["late"]["outcome"]),
                         ("fits", "unschedulable"))
        self.assertEqual(rows["late"]["rejections"][0]["pods"], ["Pod/shop/first"])

    def test_a_gate_is_named(self):
        row = self.rows([node("a"), pod("job", schedulingGates=[{"name": "x.io/quota"}])])["job"]
        self.assertEqual((row["outcome"], len(row["remedies"])), ("gated", 1))
        self.assertIn("x.io/quota", row["summary"])

    def test_a_pod_that_fits_has_the_suspects_of_its_last_rejection(self):
        message = "0/1 nodes are available: 1 node(s) didn't match pod anti-affinity rules. s3cret"
        rows = self.rows([node("a"), pod("fresh"), pod("stuck", status=failed(message))],
                         "--release", "1.36")
        self.assertEqual([rows[name]["outcome"] for name in ("fresh", "stuck")], ["fits", "fits"])
        self.assertIn("B13", rows["stuck"]["defects"])
        self.assertNotIn("N48", rows["stuck"]["defects"])
        self.assertEqual(rows["fresh"]["defects"], [])

    def test_replicas_share_a_paragraph_but_each_has_a_row(self):
        objects = [node("a"), *(pod(f"web-{i}", requests={"cpu": "3"}) for i in range(3))]
        self.assertEqual(len(self.rows(objects)), 3)
        self.assertIn("Pod/shop/web-0 (and 2 like it)", self.run_on(objects))
        self.assertEqual(list(self.rows(objects, "--pod", "shop/web-1")), ["web-1"])

    def test_what_cannot_be_answered_is_unknown(self):
        rows = self.rows([node("a"), pod("plain"), pod("foreign", schedulerName="volcano"),
                          pod("pg", volumes=MOUNTS)], code=3)
        self.assertEqual({name: row["outcome"] for name, row in rows.items()},
                         {"plain": "fits", "foreign": "unknown", "pg": "unknown"})

    def test_a_plugin_file_counts(self):
        row = self.rows([node("a"), pod("job", {"tier": "gold"})],
                        "--plugin", "corpus/examples/tier-plugin.yaml")["job"]
        self.assertEqual(row["reasons"], {"NodeTier": 1})
        self.assertEqual({one["wakes"] for one in row["remedies"]}, {True, False})

    def test_an_input_that_cannot_be_explained_is_refused(self):
        self.assertIn("needs the cluster's nodes", self.run_on([pod("job")], code=2))
        self.assertIn("is on the node a", self.run_on([node("a"), pod("job", nodeName="a")],
                                                      "--pod", "job", code=2))
        self.run_on([node("a")], code=3)

    def test_the_page_keeps_text_as_text(self):
        page = Path(self.enterContext(tempfile.TemporaryDirectory()), "page.html")
        self.run_on([node("a"), node("b"), pod("job", schedulingGates=[{"name": "<b>x"}]),
                     pod("big", requests={"cpu": "3"})], "--html", page)
        text = page.read_text()
        self.assertIn("&lt;b&gt;x", text)
        self.assertNotIn("<b>", text)
        self.assertIn("<th>a, b</th>", text)


if __name__ == "__main__":
    unittest.main()
