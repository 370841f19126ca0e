"""What `check` reports about a user's own objects: findings_test.py PROGRAM."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import jsonschema

PROGRAM = str(Path(sys.argv.pop()).resolve())
BARE = "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: a}]}}"
CACHE = """apiVersion: apps/v1
kind: Deployment
metadata: {name: cache, namespace: shop}
spec:
  selector: {matchLabels: {app: cache}}
  template:
    metadata: {labels: {app: cache}}
    spec:
      nodeSelector: {disk: ssd}
      containers: [{name: cache, image: redis, resources: {requests: {cpu: 300m}}}]
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: cache}}}
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}
"""
DRAINED = """
{apiVersion: v1, kind: Node, metadata: {name: a, labels: {zone: a}},
 status: {allocatable: {pods: 9}}}
---
{apiVersion: v1, kind: Node, metadata: {name: b, labels: {zone: b}}, spec: {unschedulable: true},
 status: {allocatable: {pods: 9}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: old, labels: {app: web}},
 spec: {nodeName: a, containers: [{name: web, image: web}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: new, labels: {app: web}},
 spec: {containers: [{name: web, image: web}],
        topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone,
          whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]}}
"""
WEB = """apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 6
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule,
           labelSelector: {matchLabels: {app: web}}}
      containers: [{name: c, image: web, resources: {requests: {cpu: 500m, memory: 512Mi}}}]
"""
SHOP = Path("corpus/examples/shop.yaml")
CLUSTER = Path("cli/report/testdata/cluster-30.json")
B13 = "no-lost-wakeup/InterPodAffinity/anti-affinity/Pod-deleted"


def by_id(report):
    return {finding["id"]: finding for finding in report["findings"]}


class Findings(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def check(self, manifests, *flags, code=1, name="app.yaml"):
        (self.folder / name).write_text(manifests)
        done = subprocess.run([PROGRAM, "check", name, *flags], cwd=self.folder, text=True,
                              capture_output=True, check=False)
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return json.loads(done.stdout) if "--json" in flags else done.stdout

    def valid_sarif(self):
        sarif = json.loads((self.folder / "out.sarif").read_text())
        schema = json.loads(Path(os.environ["SCHEDCHECK_SARIF_SCHEMA"]).read_text())
        jsonschema.validate(sarif, schema)
        self.assertRaises(jsonschema.ValidationError, jsonschema.validate, {"runs": [{}]}, schema)
        return sarif

    def test_a_bare_pod_holds_apart_from_one_line(self):
        for release in ("1.31", "1.34", "1.37"):
            text = self.check(BARE, "--release", release, code=0)
            self.assertIn("apart from faults of the release that any pod can meet", text)
            self.assertNotIn("Id: ", text)
        notes = self.check(BARE, "--json", code=0)["notes"]
        self.assertEqual({note["id"] for note in notes},
                         set(by_id(self.check(BARE, "--json", "--all-findings"))))

    def test_a_world_is_judged_in_full(self):
        node = ("{apiVersion: v1, kind: Node, metadata: {name: a}, "
                "status: {allocatable: {pods: 0}}}")
        world = f"{{apiVersion: schedcheck/v1, kind: World, name: w, objects: [{node}, {BARE}]}}"
        self.assertIn("one-place/ghost", by_id(self.check(world, "--json")))

    def test_a_finding_points_at_its_field_and_has_workarounds_that_work(self):
        flags = ["--json", "--release"]
        finding = by_id(self.check(CACHE, *flags, "1.36"))[B13]
        self.assertEqual(finding["location"], {"file": "app.yaml", "line": 12, "column": 9,
                                               "field": "affinity.podAntiAffinity"})
        self.assertEqual((finding["severity"], finding["trigger"]),
                         ("high", "a rolling update, a scale-down or a node drain"))
        self.assertEqual(finding["workaround"],
                         "upgrade kube-scheduler to 1.37.0; or, in the podAntiAffinity of "
                         "Deployment/shop/cache, make its required terms preferred ones")
        upgraded = subprocess.run([PROGRAM, "check", "-", *flags, "1.37.0"], input=CACHE,
                                  text=True, capture_output=True, check=False)
        self.assertNotIn(B13, by_id(json.loads(upgraded.stdout)))
        self.check(CACHE[:CACHE.index("      affinity:")], *flags, "1.36", code=0)

    def test_a_cron_job_has_a_location_too(self):
        template = CACHE[CACHE.index("  template:"):].replace("\n", "\n    ")
        cron = ("apiVersion: batch/v1\nkind: CronJob\nmetadata: {name: cache}\nspec:\n"
                "  schedule: '@daily'\n  jobTemplate:\n    spec:\n    " + template)
        cron = cron.replace("nodeSelector: {disk: ssd}", "restartPolicy: Never")
        finding = by_id(self.check(cron, "--json", "--release", "1.36"))[B13]
        self.assertEqual(finding["location"]["line"], 14)

    def test_a_finding_keeps_the_fields_of_the_users_pod(self):
        report = self.check(CACHE, "--json", "--release", "1.36", "--all-findings")
        pods = [step["create"] for finding in report["findings"]
                for step in finding["scenario"]["steps"]
                if step.get("create", {}).get("metadata", {}).get("name", "").startswith("cache-")]
        self.assertGreater(len(pods), 3)
        for pod in pods:
            self.assertEqual(pod["spec"]["nodeSelector"], {"disk": "ssd"})
            self.assertEqual(pod["spec"]["containers"][0]["resources"]["requests"], {"cpu": "300m"})
            self.assertEqual(len(*pod["spec"]["affinity"]["podAntiAffinity"].values()), 2)

    def test_a_wait_for_a_terminating_pod_is_not_said_to_last_until_the_flush(self):
        findings = by_id(self.check(DRAINED, "--json", "--changes", "1"))
        finding = findings["no-lost-wakeup/PodTopologySpread/skew/Pod-terminating"]
        self.assertTrue(finding["summary"].endswith("until the terminating Pod/old is gone."))
        self.assertIn("b: NodeUnschedulable (cordoned", json.dumps(finding["trace"]))
        self.assertEqual(finding["severity"], "medium")
        self.assertIn("ScheduleAnyway", finding["workaround"])

    def test_whether_the_flush_reaches_a_gated_pod_depends_on_the_release(self):
        for release, ending in (("1.36.3", "stays gated, where even the flush misses it."),
                                ("1.37", "stays gated until the five-minute flush.")):
            done = subprocess.run([PROGRAM, "check", "corpus/worlds/nomination-cleared.yaml",
                                   "--json", "--release", release],
                                  capture_output=True, check=False)
            summaries = [one["summary"] for one in json.loads(done.stdout)["findings"]
                         if "stays gated" in one["summary"]]
            self.assertEqual({summary[-len(ending):] for summary in summaries}, {ending})

    def test_a_stale_entry_is_reported_and_does_not_fail_the_check(self):
        flags = ["--release", "1.36"]
        self.check(CACHE, *flags, "--write-known", "known.json")
        report = self.check(BARE, *flags, "--known", "known.json", "--json", code=0)
        self.assertIn(B13, " ".join(report["stale"]))

    def test_another_number_of_replicas_or_another_image_changes_no_id(self):
        flags = ["--json"]
        self.check(WEB, *flags, "--write-known", "known.json")
        for replicas in "5789":
            edited = WEB.replace("6", replicas).replace("image: web", "image: web:2")
            report = self.check(edited, *flags, "--known", "known.json", code=0)
            self.assertEqual(report["stale"], [])
            self.assertIn("N07", [one for note in report["notes"] for one in note["defects"]])

    def test_an_accepted_defect_is_accepted_with_all_its_symptoms(self):
        flags = ["--changes", "1"]
        shop = SHOP.read_text()
        self.check(shop, *flags, "--write-known", "known.json")
        known = json.loads((self.folder / "known.json").read_text())
        known["failures"] = [one for one in known["failures"] if one["name"] == B13]
        (self.folder / "known.json").write_text(json.dumps(known))
        report = self.check(shop, *flags, "--known", "known.json", "--json", code=0)
        self.assertEqual(len([one for one in report["notes"] if one.get("known")]), 2)
        self.check(shop.replace("name: cache-0", "name: other"), *flags, "--known", "known.json")

    def test_a_choice_among_nodes_is_no_race(self):
        two = CACHE.replace("spec:\n  selector", "spec:\n  replicas: 2\n  selector")
        finding = by_id(self.check(two, "--json", "--release", "1.36"))[B13]
        self.assertEqual(finding["severity"], "high")
        self.assertIn("make its required terms preferred", finding["workaround"])

    def test_findings_with_one_cause_are_one_finding(self):
        flags = ["--json", "--changes", "1"]
        findings = self.check(SHOP.read_text(), *flags)["findings"]
        causes = [one["defects"] for one in findings]
        self.assertEqual(causes.count(["B13"]), 1)
        merged = findings[causes.index(["B13"])]
        apart = self.check(SHOP.read_text(), *flags, "--all-findings")["findings"]
        self.assertEqual({merged["id"], *merged["mergedIds"]},
                         {one["id"] for one in apart if one["defects"] == ["B13"]})

    def test_each_pending_pod_of_a_dump_has_its_present_cause(self):
        done = subprocess.run([PROGRAM, "explain", CLUSTER, "--json"], capture_output=True,
                              check=False)
        rows = {row["name"].split("/")[-1]: row for row in json.loads(done.stdout)["results"]}
        self.assertEqual({name: row["outcome"] for name, row in rows.items()}, {
            **dict.fromkeys(["typo", "train-big", "kafka-3", "pg-2"], "unschedulable"),
            "checkout": "preempts", "infer": "preempts", "queued": "gated", "stuck": "fits"})
        for name, plugin, nodes in (("typo", "NodeAffinity", 24),
                                    ("kafka-3", "InterPodAffinity", 1),
                                    ("train-big", "NodeResourcesFit", 27),
                                    ("pg-2", "NodeUnschedulable", 1), ("pg-2", "VolumeBinding", 2)):
            self.assertEqual(rows[name]["reasons"][plugin], nodes)

    def test_the_report_on_a_dump_fits_a_screen(self):
        text = self.check(CLUSTER.read_text(), "--changes", "1", name="dump.json")
        self.assertLessEqual(len(text.splitlines()), 80)

    def test_a_pod_with_a_wrong_selector_keeps_it_in_every_finding(self):
        report = self.check(CLUSTER.read_text(), "--pod", "shop/typo", "--all-findings", "--json",
                            name="dump.json")
        pods = [step["create"] for finding in report["findings"]
                for step in finding["scenario"]["steps"]
                if step.get("create", {}).get("metadata", {}).get("name") == "typo"]
        self.assertGreaterEqual(len(pods), len(report["findings"]))
        for pod in pods:
            self.assertEqual(pod["spec"]["nodeSelector"], {"pool": "genral"})

    def test_the_verdict_and_a_table_come_first(self):
        lines = self.check(CACHE, "--release", "1.36").splitlines()
        self.assertRegex(lines[0], r"^violated: \d+ finding")
        self.assertIn(["high", B13, "app.yaml:12:9"], [line.split() for line in lines[:8]])

    def test_sarif_has_the_line_and_keeps_text_as_text(self):
        self.check(CACHE, "--release", "1.36", "--sarif", "out.sarif", name="my app.yaml")
        [run] = self.valid_sarif()["runs"]
        [result] = [one for one in run["results"] if one["ruleId"] == B13]
        self.assertEqual(result["locations"][0]["physicalLocation"],
                         {"artifactLocation": {"uri": "my%20app.yaml"},
                          "region": {"startLine": 12, "startColumn": 9}})
        dump = SHOP.read_text()
        self.check(dump.replace("name: cache-0", "name: '[x](y){0}'"), "--sarif", "out.sarif")
        [run] = self.valid_sarif()["runs"]
        self.assertIn(r"\[x\](y){{0}}", run["results"][0]["message"]["text"])
        self.check("not: [a manifest", "--sarif", "out.sarif", code=2)
        self.assertFalse((self.folder / "out.sarif").exists())


if __name__ == "__main__":
    unittest.main()
