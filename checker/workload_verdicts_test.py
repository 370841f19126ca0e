"""Tests how `check` models workloads, rollouts and new nodes, and reports what it leaves out."""
import json
import os
import subprocess
import unittest

from verdicts_test import CONTAINERS, PROGRAM, Case, blockers, ids, node, pod

HOSTNAME = "kubernetes.io/hostname"
NOT_READY = {"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"}


def host(name):
    return node(name, {HOSTNAME: name})


def avoiding(*apps, **more):
    terms = [{"topologyKey": HOSTNAME, "labelSelector": {"matchLabels": {"app": app}}, **more}
             for app in apps]
    return {"affinity": {"podAntiAffinity": {
        "requiredDuringSchedulingIgnoredDuringExecution": terms}}}


def workload(name, pod_spec=None, kind="Deployment", version="apps/v1", app=None, **spec):
    labels = {"app": app or name}
    selector = {} if kind == "Job" else {"selector": {"matchLabels": labels}}
    template = {"metadata": {"labels": labels},
                "spec": {"containers": CONTAINERS, **(pod_spec or {})}}
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name},
            "spec": {**selector, "template": template, **spec}}


def job(name, pod_spec=None, **spec):
    return workload(name, {"restartPolicy": "Never", **(pod_spec or {})}, "Job", "batch/v1", **spec)


def old_pod(name, on, owner=("ReplicaSet", "web-old"), **spec):
    result = pod(name, {"app": "web", "pod-template-hash": "old"}, nodeName=on, **spec)
    result["metadata"]["ownerReferences"] = [
        {"apiVersion": "apps/v1", "kind": owner[0], "name": owner[1], "uid": "u",
         "controller": True}]
    result["spec"]["containers"] = [{"name": "c", "image": "older"}]
    return result


def listed(report, kind):
    """Returns the subject and the details of each limitation of this kind."""
    return [(one["subject"], one["details"]) for one in report["limitations"]
            if one["kind"] == kind]


def created_nodes(scenario):
    """Returns the nodes that the scenario creates after its first pending pod."""
    objects = [step["create"] for step in scenario["steps"] if "create" in step]
    first = next(i for i, one in enumerate(objects)
                 if one["kind"] == "Pod" and "nodeName" not in one["spec"])
    return [one for one in objects[first:] if one["kind"] == "Node"]


class Workloads(Case):
    def test_the_pods_of_a_custom_resource_are_checked(self):
        rollout = workload("cache", avoiding("cache", "kafka"), "Rollout", "argoproj.io/v1alpha1")
        findings = self.report("check", [rollout], "--release", "1.36")["findings"]
        self.assertIn(["B13"], [one["defects"] for one in findings])

    def test_the_pods_of_two_jobs_differ_in_their_controller_uid(self):
        def is_rejected(*keys):
            spec = avoiding("batch", **({"matchLabelKeys": list(keys)} if keys else {}))
            jobs = [job(name, spec, app="batch") for name in ("one", "two")]
            report = self.report("check", [host("a"), *jobs], "--changes", 0)
            return next(one["exercised"] for one in report["properties"]
                        if one["name"] == "no-lost-wakeup")

        self.assertTrue(is_rejected())
        self.assertFalse(is_rejected("batch.kubernetes.io/controller-uid"))

    def test_a_manifest_with_more_replicas_than_the_dump_gets_new_pods(self):
        stored = workload("web-old", kind="ReplicaSet", app="web")
        stored["metadata"].update(uid="u", ownerReferences=[
            {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web", "uid": "d",
             "controller": True}])
        current = old_pod("web-a", "a")
        current["spec"]["containers"] = CONTAINERS
        report = self.report("check", [host("a"), current, stored, workload("web", replicas=3)],
                             "--changes", 0)
        self.assertEqual(listed(report, "created-pods"), [("", ["Deployment/web (2)"])])
        report = self.report("check", [host("a"), stored, workload("web")], "--changes", 0)
        self.assertIn("Deployment/web (1)", listed(report, "created-pods")[0][1])


class Rollouts(Case):
    def rollout(self, *flags, **spec):
        old = [old_pod(f"web-{name}", name, **avoiding("web")) for name in "ab"]
        web = workload("web", avoiding("web"), replicas=2, **spec)
        return self.report("check", [host("a"), host("b"), *old, web], *flags)

    def test_recreate_leaves_no_old_pod_to_wait_behind(self):
        report = self.rollout("--changes", 1, strategy={"type": "Recreate"})
        self.assertEqual(listed(report, "rollout-started"), [("Deployment/web", [
            "delete Pod/web-a", "delete Pod/web-b", "create Pod/web-1", "create Pod/web-2"])])
        self.assertNotIn("web-a", json.dumps(report["findings"] + [report["bounds"]]))

    def test_with_no_surge_the_new_pod_waits_for_a_terminating_one(self):
        report = self.rollout("--changes", 1,
                              strategy={"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}})
        self.assertEqual(listed(report, "rollout-started"),
                         [("Deployment/web", ["terminate Pod/web-b", "create Pod/web-1"])])
        changes = report["bounds"]["possibleChanges"]
        self.assertIn("delete Pod/web-b", changes)
        self.assertNotIn("terminate Pod/web-b", changes)

    def test_start_when_the_template_has_only_lost_something(self):
        def rolls(labels=None, **spec):
            live = old_pod("web-a", "a", **spec)
            live["spec"]["containers"] = CONTAINERS
            live["metadata"]["labels"].update(labels or {})
            report = self.report("check", [host("a"), live, workload("web")], "--changes", 0)
            return bool(listed(report, "rollout-started"))

        self.assertFalse(rolls())
        self.assertTrue(rolls(tolerations=[{"key": "spot", "operator": "Exists"}]))
        self.assertTrue(rolls(nodeSelector={HOSTNAME: "a"}))
        self.assertTrue(rolls({"tier": "gold"}))

    def test_a_paused_rollout_is_reported(self):
        report = self.rollout("--changes", 0, paused=True)
        self.assertEqual(listed(report, "rollout-held"), [("Deployment/web", ["it is paused"])])
        self.assertEqual(listed(report, "created-pods"), [])

    def test_a_rollout_that_waits_for_an_unready_pod_is_still_checked(self):
        old = old_pod("web-0", "a", ("StatefulSet", "web"))
        old["status"] = {"conditions": [{"type": "Ready", "status": "False"}]}
        report = self.report("check", [host("a"), old, workload("web", kind="StatefulSet")],
                             "--changes", 0)
        self.assertEqual(listed(report, "rollout-started"),
                         [("StatefulSet/web", ["delete Pod/web-0", "create Pod/web-0"])])

    def test_the_rollout_of_a_custom_resource_blocks_the_verdict(self):
        old = old_pod("web-a", "a")
        old["metadata"]["labels"]["rollouts-pod-template-hash"] = "old"
        web = workload("web", kind="Rollout", version="argoproj.io/v1alpha1")
        report = self.report("check", [host("a"), old, web, pod("p")], "--changes", 0)
        self.assertEqual(blockers(report), {"not-understood"})


class Admission(Case):
    def test_a_pending_pod_with_a_priority_needs_its_runtime_class(self):
        report = self.report("check", [host("a"), pod("p", priority=5, runtimeClassName="gone")],
                             "--changes", 0)
        self.assertEqual(blockers(report), {"not-understood"})

    def test_an_error_does_not_quote_the_rest_of_an_unquoted_value(self):
        path = self.folder / "pod.yaml"
        path.write_text("{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: "
                        "[{name: c, image: i, env: [{name: A, value: abc,SECRET}]}]}}")
        done = subprocess.run([PROGRAM, "check", path], capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 2)
        self.assertNotIn("SECRET", done.stderr)

    def test_no_derived_resize_leaves_a_limit_range(self):
        def resizes(*ranges):
            big = pod("big", nodeName="a")
            big["spec"]["containers"] = [{**CONTAINERS[0], "resources": {"requests": {"cpu": 4}}}]
            new = pod("p")
            new["spec"]["containers"] = big["spec"]["containers"]
            report = self.report("check", [host("a"), big, new, *ranges], "--changes", 0)
            return [one for one in report["bounds"]["possibleChanges"] if 'cpu="1m"' in one]

        self.assertTrue(resizes())
        self.assertFalse(resizes({"apiVersion": "v1", "kind": "LimitRange",
                                  "metadata": {"name": "r"},
                                  "spec": {"limits": [{"type": "Container", "min": {"cpu": 1}}]}}))


class NewNodes(Case):
    CLUSTER = [host("a"), pod("loner", nodeName="a", **avoiding("web")), pod("p", {"app": "web"})]
    ADDED = "no-lost-wakeup/InterPodAffinity/existing-anti-affinity/Node-added"

    def test_are_not_ready_at_first_and_becoming_ready_costs_no_change(self):
        older = self.report("check", self.CLUSTER, "--changes", 1, "--release", "1.36")
        self.assertNotIn(self.ADDED, ids(older))
        report = self.report("check", self.CLUSTER, "--changes", 1, "--release", "1.37")
        scenario = next(one["scenario"] for one in report["findings"] if one["id"] == self.ADDED)
        self.assertEqual(scenario["steps"][-2]["merge"], {"spec": {"taints": None}})

    def test_wake_the_pod_by_becoming_ready_up_to_1_36(self):
        steps = [*({"create": one} for one in self.CLUSTER), {"expect": "Pod/p", "is": "pending"},
                 {"create": {**host("b"), "spec": {"taints": [NOT_READY]}}},
                 {"patch": "Node/b", "merge": {"spec": {"taints": None}}},
                 {"expect": "Pod/p", "is": "bound"}]
        path = self.saved({"apiVersion": "schedcheck/v1", "kind": "Scenario", "name": "joins",
                           "steps": steps})
        codes = [subprocess.run([PROGRAM, "replay", path, "--release", release],
                                capture_output=True, check=False).returncode
                 for release in ("1.34", "1.36", "1.37")]
        self.assertEqual(codes, [0, 0, 1])

    def test_no_finding_needs_a_node_that_joins_ready(self):
        findings = self.report("check", self.CLUSTER)["findings"]
        nodes = [one for finding in findings for one in created_nodes(finding["scenario"])]
        self.assertTrue(nodes)
        for one in nodes:
            self.assertIn(NOT_READY, one["spec"]["taints"])

    def test_can_be_ready_in_a_world(self):
        world = {"apiVersion": "schedcheck/v1", "kind": "World", "name": "w",
                 "objects": self.CLUSTER}
        self.assertIn(self.ADDED, ids(self.report("check", world, "--changes", 1)))

    def test_findings_are_confirmed_with_default_admission(self):
        important = {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass",
                     "metadata": {"name": "high"}, "value": 7, "globalDefault": True}
        report = self.report("check", [*self.CLUSTER, important], "--confirm", "--kube-bin",
                             os.environ["SCHEDCHECK_KUBE_BIN"])
        confirmed = {one["id"]: one for one in report["findings"] if one["confirmable"]}
        self.assertIn(self.ADDED, confirmed)
        for one in confirmed.values():
            self.assertTrue(one["confirmed"], one["confirmation"])
            self.assertNotIn("taint", one["confirmation"])


class LeftOut(Case):
    def beside_a_pod(self, *objects):
        return self.report("check", [host("a"), pod("p"), *objects], "--changes", 0)

    def test_workloads_that_give_this_scheduler_no_pod_are_named(self):
        report = self.beside_a_pod(workload("cache", {"schedulerName": "default-schedular"}),
                                   workload("none", replicas=0), job("later", suspend=True))
        self.assertEqual(report["verdict"], "holds")
        self.assertEqual(listed(report, "other-scheduler"),
                         [("default-schedular", ["Deployment/cache"])])
        self.assertEqual(listed(report, "idle-workload"),
                         [("it is suspended", ["Job/later"]),
                          ("it wants no replicas", ["Deployment/none"])])

    def test_a_pod_group_never_holds(self):
        group = {"schedulingGroup": {"podGroupName": "gang"}}
        for member, name in (pod("q", **group), "Pod/q"), (job("train", group), "Job/train"):
            report = self.beside_a_pod(member)
            self.assertEqual(report["verdict"], "inconclusive")
            self.assertEqual(listed(report, "not-understood"),
                             [(name, ["its pods are in a pod group"])])
            self.assertEqual(report["bounds"]["pendingPods"], ["Pod/p"])

    def test_an_unknown_kind_that_makes_pods_never_holds(self):
        report = self.beside_a_pod({"apiVersion": "example.com/v1", "kind": "Database",
                                    "metadata": {"name": "db"}, "spec": {"instances": 3}})
        self.assertEqual(report["verdict"], "inconclusive")
        self.assertEqual([name for name, _ in listed(report, "not-understood")], ["Database/db"])

    def test_scheduling_fields_outside_a_custom_resources_template_block_the_verdict(self):
        anti = {"canary": {"antiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {}}}}
        for kind, version, spec in [
                ("Rollout", "argoproj.io/v1alpha1", {"strategy": anti}),
                ("Rollout", "argoproj.io/v1alpha1", {"template": {"containers": CONTAINERS}}),
                ("Queue", "example.com/v1", {"nodeSelector": {"disk": "ssd"}}),
                ("Queue", "example.com/v1", {"workers": {"replicas": 4}})]:
            with self.subTest(spec):
                report = self.beside_a_pod(workload("w", kind=kind, version=version, **spec))
                self.assertEqual(report["verdict"], "inconclusive")
        plain = workload("w", kind="Queue", version="example.com/v1", replicas=1)
        self.assertEqual(self.beside_a_pod(plain)["verdict"], "holds")

    def test_the_claim_templates_of_a_custom_resource_become_claims(self):
        report = self.beside_a_pod(workload(
            "w", kind="CloneSet", version="apps.kruise.io/v1alpha1",
            volumeClaimTemplates=[{"metadata": {"name": "data"}}]))
        self.assertIn("made-up-storage", [one["kind"] for one in report["limitations"]])

    def test_default_spread_constraints_for_a_custom_resource_never_hold(self):
        arguments = {"defaultingType": "List", "defaultConstraints": [
            {"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule"}]}
        config = {"apiVersion": "kubescheduler.config.k8s.io/v1",
                  "kind": "KubeSchedulerConfiguration",
                  "profiles": [{"pluginConfig": [{"name": "PodTopologySpread",
                                                  "args": arguments}]}]}
        rollout = workload("w", kind="Rollout", version="argoproj.io/v1alpha1")
        self.assertEqual(blockers(self.beside_a_pod(config, rollout)), {"not-understood"})

    def test_a_manifest_with_no_kind_in_a_folder_is_an_error(self):
        self.saved([host("a"), pod("p")])
        self.saved({key: value for key, value in workload("w").items() if key != "kind"})
        done = subprocess.run([PROGRAM, "check", self.folder], capture_output=True, text=True,
                              check=False)
        self.assertEqual(done.returncode, 2)
        self.assertIn("'kind' is missing", done.stderr)

    def test_a_kustomization_that_reaches_beyond_the_input_prevents_holds(self):
        overlay = self.folder / "overlay"
        overlay.mkdir()
        (self.folder / "base").mkdir()
        (overlay / "pod.yaml").write_text(json.dumps([host("a"), pod("p")]))
        for text, code in (("resources: [pod.yaml]", 0), ("resources: [pod.yaml, ../base]", 3),
                           ("{resources: [pod.yaml], patches: [{path: more.txt}]}", 3)):
            (overlay / "kustomization.yaml").write_text(text)
            done = subprocess.run([PROGRAM, "check", f"{overlay}/", "--changes", "0"],
                                  capture_output=True, text=True, check=False)
            self.assertEqual(done.returncode, code, text + done.stdout + done.stderr)

    def test_many_namespaces_do_not_multiply_the_states(self):
        def states(count):
            spaces = [{"apiVersion": "v1", "kind": "Namespace",
                       "metadata": {"name": f"n{i}", "labels": {"team": f"t{i}"}}}
                      for i in range(count)]
            picky = pod("p", **avoiding("web", namespaceSelector={"matchLabels": {"team": "t1"}}))
            return self.report("check", [host("a"), picky, *spaces])["stats"]["states"]

        self.assertEqual(states(1000), states(100))


if __name__ == "__main__":
    unittest.main()
