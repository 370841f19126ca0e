"""Soundness tests: inputs on which a run could wrongly report `holds`, each with its right verdict.

    verdicts_test.py SCHEDCHECK
"""
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = sys.argv.pop(1)
DATA = Path("checker/testdata")
GANG = "corpus/examples/outside/o13-gang-broken.yaml"
CONTAINERS = [{"name": "c", "image": "pause"}]
POOLS = {"Pool": {"apiVersion": "x.io/v1", "collection": "pools", "namespaced": False,
                  "fields": {"spec": {"free": "int"}}}}


def node(name, labels=None, pods=110):
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": labels or {}},
            "status": {"allocatable": {"cpu": 4, "pods": pods}}}


def pod(name, labels=None, **spec):
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "labels": labels or {}},
            "spec": {"containers": CONTAINERS, **spec}}


def plugin(**body):
    return {"apiVersion": "schedcheck/v1", "kind": "Plugin", "name": "Mine", **body}


def world(objects, changes, bound=1):
    return {"apiVersion": "schedcheck/v1", "kind": "World", "name": "w", "objects": objects,
            "changes": changes, "faults": [], "bound": bound}


def relabel(target, **labels):
    return {"patch": target, "merge": {"metadata": {"labels": labels}}}


def ids(report):
    return {one["id"] for one in report["findings"]}


def blockers(report):
    return {one["kind"] for one in report["limitations"] if one["blocksVerdict"]}


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def saved(self, value):
        path = self.folder / f"{len(list(self.folder.iterdir()))}.json"
        if isinstance(value, list):
            value = {"apiVersion": "v1", "kind": "List", "items": value}
        path.write_text(json.dumps(value))
        return path

    def report(self, *words):
        """Runs schedcheck with these arguments, and returns its JSON report.

        An argument that is a list or a dict is written to a file, and replaced by the file's path.
        """
        words = [self.saved(word) if isinstance(word, (list, dict)) else word for word in words]
        done = subprocess.run([PROGRAM, *map(str, words), "--json"], capture_output=True, text=True,
                              check=False)
        self.assertIn(done.returncode, (0, 1, 3), done.stderr)
        report = json.loads(done.stdout)
        self.assertEqual(done.returncode,
                         {"holds": 0, "violated": 1, "inconclusive": 3}[report["verdict"]])
        self.assertEqual(report.get("caveats", []),
                         [one["message"] for one in report.get("limitations", [])
                          if one["blocksVerdict"]])
        return report

    def on_ideal(self, command, inputs, mine, *words, release="ideal"):
        """Tests the plugin `mine` on the release without defects, so any finding is its own."""
        return self.report(command, inputs, "--plugin", mine, "--release", release, *words)


class DerivedChanges(Case):
    def test_come_from_every_field_that_a_rule_reads(self):
        for cluster, mine, found in [
                ("underived-cluster", "underived-phase", "SlowStart/one-starting/Pod-updated"),
                ("underived-cluster", "underived-condition",
                 "GpuReady/driver-missing/Node-updated"),
                ("underived-cluster", "underived-capacity", "Overcommit/limits/Node-updated"),
                ("named-quota-cluster", "named-quota", "Q/rule-1/Quota-updated"),
                ("count-limit-cluster", "count-limit", "Density/full/Pod-deleted"),
                ("sliced-cluster", "sliced", "Exclusive/taken/Pod-deleted")]:
            with self.subTest(mine):
                report = self.report("check", DATA / f"{cluster}.yaml",
                                     "--plugin", DATA / f"{mine}.yaml")
                self.assertIn("no-lost-wakeup/" + found, ids(report))

    def test_include_a_namespace_that_a_rule_looks_up_unless_every_cluster_has_it(self):
        def mine(name):
            return plugin(filter=[{"name": "absent",
                                   "reject": f"namespaces.named('{name}') == null"}],
                          events=[{"resource": "Node", "actions": ["Add"]},
                                  {"resource": "Namespace", "actions": ["Update"]}])

        found = {"no-lost-wakeup/Mine/absent/Namespace-added"}
        self.assertEqual(ids(self.on_ideal("check", [node("n"), pod("p")], mine("shared"))), found)
        self.assertEqual(ids(self.report("prove", mine("shared"), "--release", "ideal")), found)
        self.assertEqual(ids(self.report("prove", mine("default"), "--release", "ideal")), set())

    def test_are_found_even_if_some_solver_query_reaches_its_resource_limit(self):
        starting = "podsOn(node).filter(p, p.status.phase != 'Running')"
        mine = plugin(
            filter=[{"name": "busy", "reject": f"sum({starting}.map(p, 2)) >= 5"}],
            events=[{"resource": "Node", "actions": ["Add"],
                     "queue": "new.metadata.labels['notify'] == 'yes'"},
                    {"resource": "Pod", "actions": ["Delete"],
                     "queue": "old.status.phase != 'Running'"},
                    {"resource": "Pod", "actions": ["Update"],
                     "queue": "new.status.phase == 'Running' && old.status.phase != 'Running'"}])
        others = [{**pod(f"x{i}", nodeName="n"), "status": {"phase": "Pending"}} for i in range(3)]
        report = self.on_ideal("check", [node("n"), pod("p"), *others], mine)
        self.assertIn("no-lost-wakeup/Mine/busy/Node-added", ids(report))

    def test_reach_a_pod_that_the_input_has_nominated(self):
        mine = plugin(filter=[{"name": "busy", "reject":
                               "size(podsOn(node).filter(p, p.status.phase != 'Running')) > 1"}],
                      events=[{"resource": "Node", "actions": ["Add"]},
                              {"resource": "Pod", "actions": ["Delete"]},
                              {"resource": "Pod", "actions": ["Update"],
                               "queue": "new.status.phase == 'Running'"}])
        nominated = {**pod("q", nodeSelector={"no": "where"}), "status": {"nominatedNodeName": "n"}}
        report = self.on_ideal("check", [node("n"), pod("x", nodeName="n"), nominated, pod("p")],
                               mine)
        self.assertIn("no-lost-wakeup/Mine/busy/pending-Pod-updated", ids(report))

    def test_that_restore_a_nomination_cause_no_false_finding(self):
        mine = plugin(filter=[{"name": "taken", "reject": "size(podsOn(node)) > 0"}],
                      events=[{"resource": "Node", "actions": ["Add"]},
                              {"resource": "Pod", "actions": ["Delete", "Update"]}])
        nominated = {**pod("q", nodeSelector={"no": "where"}), "status": {"nominatedNodeName": "n"}}
        report = self.on_ideal("check", [node("n"), nominated, pod("p")], mine, "--changes", 1)
        self.assertIn('patch Pod/q: status.nominatedNodeName="n"',
                      report["bounds"]["possibleChanges"])
        self.assertEqual(ids(report), set())

    def test_include_the_one_value_for_which_a_hint_is_wrong(self):
        mine = plugin(
            filter=[{"name": "small", "reject": "int(node.metadata.labels['size']) < 10"}],
            events=[{"resource": "Node", "actions": ["Add"]},
                    {"resource": "Node", "actions": ["UpdateNodeLabel"], "queue":
                     "int(new.metadata.labels['size']) - "
                     "int(old.metadata.labels['size']) != 4321"}])
        report = self.on_ideal("check", [node("n", {"size": "1"}), pod("p")], mine, "--changes", 1)
        self.assertEqual(ids(report), {"no-lost-wakeup/Mine/small/Node-relabelled"})

    def test_reach_a_rule_that_does_not_reject_at_first(self):
        mine = plugin(filter=[{"name": "busy", "reject": "size(node.metadata.finalizers) > 2"}],
                      events=[{"resource": "Node", "actions": ["All"]}])
        self.assertEqual(ids(self.on_ideal("check", [node("n"), pod("p")], mine)),
                         {"no-lost-wakeup/Mine/busy/Node-updated"})

    def test_include_pairs_in_which_only_the_second_change_resolves(self):
        pool = {"apiVersion": "x.io/v1", "kind": "Pool", "metadata": {"name": "a"},
                "spec": {"free": 0}}
        small = pod("p", containers=[{**CONTAINERS[0], "resources": {"requests": {"cpu": "100m"}}}])
        every_node = {"resource": "Node", "actions": ["All"]}
        label = "node.metadata.labels['a'] != 'y'"
        for reject, events, found in [
                (label + " && size(pools) < 3", [every_node], "Pool-added"),
                (label + " && pools.named(node.metadata.labels['pool']).spec.free < 5",
                 [every_node, {"resource": "Pool", "actions": ["Update"]}], "Pool-added"),
                ("pools.named('a').spec.free < 500",
                 [every_node,
                  {"resource": "Pool", "actions": ["All"], "queue": "old.spec.free != 3"}],
                 "Pool-updated"),
                (label, [{**every_node, "queue": "pools.named('a').spec.free != 4711"}],
                 "Node-relabelled"),
                (label, [{**every_node, "queue": "int(pod.metadata.annotations['x']) <= 900 || "
                                                 "int(pod.metadata.annotations['y']) <= 900"}],
                 "Node-relabelled")]:
            with self.subTest(reject=reject, events=events):
                mine = plugin(kinds=POOLS, filter=[{"name": "r", "reject": reject}], events=events)
                report = self.on_ideal("check", [node("n"), pool, small], mine)
                self.assertIn("no-lost-wakeup/Mine/r/" + found, ids(report))

    def test_resolve_a_rule_that_needs_two_changes(self):
        mine = plugin(kinds=POOLS, filter=[{"name": "r", "reject": "size(pools) < 2"}],
                      events=[{"resource": kind, "actions": ["All"]} for kind in ("Node", "Pool")])
        self.assertEqual(self.on_ideal("check", [node("n"), pod("p")], mine)["verdict"], "holds")

    def test_keep_an_object_that_only_a_hint_looks_up_in_a_large_input(self):
        mine = plugin(kinds=POOLS,
                      filter=[{"name": "r", "reject": "node.metadata.labels['a'] != 'y'"}],
                      events=[{"resource": "Node", "actions": ["All"], "queue":
                               "pools.named(new.metadata.labels['pool']).spec.free == 0"}])
        objects = [node(f"n{i}", {"pool": "b" if i == 33 else "a"}) for i in range(50)]
        objects += [{"apiVersion": "x.io/v1", "kind": "Pool", "metadata": {"name": name},
                     "spec": {"free": free}} for name, free in [("a", 0), ("b", 1)]]
        report = self.on_ideal("check", objects + [pod("p")], mine, "--changes", 1)
        self.assertIn("no-lost-wakeup/Mine/r/Node-relabelled", ids(report))


class Limitations(Case):
    def test_the_time_limit_ends_an_evaluation_that_would_take_hours(self):
        reject = "a.spec.priority + b.spec.priority + c.spec.priority > d.spec.priority"
        for name in "abcd":
            reject = f"pods.exists({name}, {reject})"
        mine = plugin(filter=[{"name": "r", "reject": reject}], events=[])
        objects = [node("n", pods=1000), pod("p")]
        objects += [pod(f"q{i}", nodeName="n") for i in range(900)]
        self.assertIn("time-limit",
                      blockers(self.on_ideal("check", objects, mine, "--time-limit", 2)))

    def test_a_rule_that_nothing_resolves_blocks_the_verdict(self):
        mine = plugin(preFilter=[{"name": "host", "reject": "pod.spec.hostNetwork"}], events=[])
        objects = [node("n"), pod("p", hostNetwork=True)]
        self.assertEqual(blockers(self.on_ideal("check", objects, mine)), {"rule-not-resolved"})
        self.assertEqual(blockers(self.on_ideal("fuzz", objects, mine, "--runs", 40)),
                         {"rule-not-resolved"})

    def test_an_unresolved_rule_of_a_plugin_among_the_inputs_blocks_the_verdict(self):
        mine = plugin(preFilter=[{"reject": "pod.spec.hostNetwork"}], events=[])
        report = self.report("check", [node("n"), pod("p", hostNetwork=True)], mine,
                             "--release", "ideal")
        self.assertEqual(blockers(report), {"rule-not-resolved"})

    def test_a_field_that_no_change_touches_blocks_the_verdict(self):
        mine = plugin(
            filter=[{"reject": "node.metadata.labels['open'] != 'yes' || "
                               "size(podsOn(node).filter(p, has(p.status.startTime))) > 5"}],
            events=[{"resource": "Node", "actions": ["All"]}])
        report = self.on_ideal("check", [node("n"), pod("p")], mine)
        self.assertEqual(blockers(report), {"field-not-changed"})

    def test_a_gang_is_explored_together(self):
        report = self.report("check", DATA / "gang-of-five.yaml", "--plugin", GANG, "--changes", 0)
        self.assertIn("no-lost-wakeup/Coscheduling/too-few-members/Pod-added", ids(report))

    def test_a_gang_that_is_not_explored_together_blocks_the_verdict(self):
        report = self.report("check", DATA / "gang-of-five.yaml", "--plugin", GANG, "--pod", "a",
                             "--changes", 1)
        self.assertIn("dependent-pods-apart", blockers(report))

    def test_a_finding_names_the_plugins_that_are_not_modelled(self):
        volume = {"name": "v", "persistentVolumeClaim": {"claimName": "c"}}
        claim = {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "c"},
                 "spec": {"accessModes": ["ReadWriteOnce"],
                          "resources": {"requests": {"storage": "1Gi"}}}}
        mine = plugin(
            filter=[{"reject": "has(pod.spec.volumes) && !('a' in node.metadata.labels)"}],
            events=[])
        report = self.on_ideal("check", [node("n"), claim, pod("p", volumes=[volume])], mine,
                               "--changes", 1, release="1.33-ideal")
        self.assertIn("VolumeBinding", report["findings"][0]["summary"])


class Properties(Case):
    def test_an_unschedulable_pod_is_checked_while_others_loop_at_permit(self):
        # The pods a and c wake each other whenever one of them times out. Nothing wakes b.
        mine = plugin(
            preFilter=[{"name": "alone", "reject":
                        "pod.metadata.name == 'b' && size(pendingPods) < 2"}],
            permit=[{"wait": "size(pods) < 2", "seconds": 1}],
            events=[{"resource": "Pod", "actions": ["All"], "queue": "pod.metadata.name != 'b'"}])
        objects = [node("n"), pod("a"), pod("b"), pod("c")]
        report = self.on_ideal("check", world(objects, [], 0), mine, "--property", "no-lost-wakeup")
        self.assertIn("no-lost-wakeup/Mine/alone/Pod-added", ids(report))

    def test_a_pod_that_filter_rejected_is_requeued_if_reserve_admits_it_on_some_node(self):
        mine = plugin(filter=[{"name": "shut", "reject": "!('open' in pod.metadata.labels)"}],
                      events=[])
        picky = {**plugin(reserve=[{"reject": "node.metadata.name == 'a'"}]), "name": "Picky"}
        objects = [node("a"), node("b"), pod("p")]
        report = self.on_ideal("check", {**world(objects, [relabel("Pod/p", open="yes")]),
                                         "plugins": [picky]}, mine)
        self.assertIn("no-lost-wakeup/Mine/shut/own-Pod-relabelled", ids(report))

    def test_a_pod_that_reserve_rejected_and_admits_on_only_some_nodes_blocks_the_verdict(self):
        mine = plugin(reserve=[{"reject": "!('open' in node.metadata.labels)"}], events=[])
        report = self.on_ideal("check", world([node("a"), node("b"), pod("p")],
                                              [relabel("Node/a", open="yes")]), mine)
        self.assertIn("partial-admission", blockers(report))

    def test_a_pod_that_fits_one_node_and_gets_an_error_on_another_blocks_the_verdict(self):
        mine = plugin(filter=[{"reject": "node.metadata.name == 'b' && "
                                         "'open' in pod.metadata.labels", "code": "Error"},
                              {"reject": "!('open' in pod.metadata.labels)"}], events=[])
        report = self.on_ideal("check", world([node("a"), node("b"), pod("p")],
                                              [relabel("Pod/p", open="yes")]), mine)
        self.assertIn("filter-error", blockers(report))

    def test_an_unsound_skip_or_unresolvable_in_a_users_plugin_is_a_finding(self):
        skips = plugin(preFilter=[{"skip": "true"}], filter=[{"reject": "true"}])
        final = plugin(filter=[{"reject": "size(podsOn(node)) > 0",
                                "code": "UnschedulableAndUnresolvable"}])
        objects = world([node("n"), pod("x", nodeName="n"), pod("p", priority=1)],
                        [{"delete": "Pod/x"}])
        for command in ("check", "fuzz"):
            self.assertIn("skip-sound/Mine/filter-rejects",
                          ids(self.on_ideal(command, objects, skips)))
            self.assertIn("unresolvable-sound/Mine/curable",
                          ids(self.on_ideal(command, objects, final)))

    def test_fuzz_does_not_attribute_a_plugins_bug_to_the_release(self):
        mine = plugin(filter=[{"name": "shut", "reject": "!('open' in pod.metadata.labels)"}],
                      events=[{"resource": "Node", "actions": ["Add"]}])
        for seed in range(1, 5):
            report = self.report("fuzz", [node("n"), pod("p")], "--plugin", mine, "--seed", seed,
                                 "--runs", 400)
            self.assertIn("no-lost-wakeup/Mine/shut/own-Pod-relabelled", ids(report))


class KnownFindings(Case):
    def report(self, *words):
        """These inputs lose a wake-up through B13, which 1.37 has fixed."""
        return super().report(*words, *([] if "--release" in words else ["--release", "1.34"]))

    def test_an_entry_covers_only_its_workloads(self):
        known = self.folder / "known.json"
        before, after = DATA / "known-before.yaml", DATA / "known-after.yaml"
        self.report("check", before, "--write-known", known)
        self.assertEqual(self.report("check", before, "--known", known)["verdict"], "holds")
        report = self.report("check", after, "--known", known)
        loss = "no-lost-wakeup/InterPodAffinity/anti-affinity/Pod-deleted"
        [finding] = [one for one in report["findings"] if one["id"] == loss]
        self.assertEqual(finding["workloads"], ["Deployment/bank/pay", "Deployment/cache"])
        self.assertIn("pay", finding["summary"])

    def test_a_list_without_workloads_covers_all_and_is_brought_up_to_date(self):
        mine = plugin(filter=[{"reject": "!('a' in node.metadata.labels)"}], events=[])
        objects = [node("n"), pod("p"), pod("q")]
        found = self.on_ideal("check", objects, mine, "--changes", 1)
        self.assertEqual(found["verdict"], "violated")
        old = self.saved({"apiVersion": "schedcheck/v1", "kind": "KnownFailures",
                          "failures": [{"name": one, "reason": "ours"} for one in ids(found)]})
        report = self.on_ideal("check", objects, mine, "--changes", 1, "--known", old,
                               "--write-known", old)
        self.assertEqual(report["verdict"], "holds")
        entries = json.loads(old.read_text())["failures"]
        self.assertEqual({entry["name"] for entry in entries}, ids(found))
        for entry in entries:
            self.assertEqual((entry["reason"], entry["workloads"]), ("ours", ["Pod/p", "Pod/q"]))

    def test_an_entry_does_not_cover_a_new_pod_that_is_equivalent_to_a_known_one(self):
        mine = self.saved(plugin(filter=[{"reject": "!('a' in node.metadata.labels)"}], events=[]))
        known = self.folder / "known.json"
        self.on_ideal("check", [node("n"), pod("p")], mine, "--changes", 1, "--write-known", known)
        report = self.on_ideal("check", [node("n"), pod("p"), pod("q")], mine, "--changes", 1,
                               "--known", known)
        self.assertIn(["Pod/p", "Pod/q"], [one["workloads"] for one in report["findings"]])

    def test_the_ids_do_not_depend_on_reductions(self):
        path = DATA / "ids-differ.yaml"
        found = ids(self.report("check", path))
        self.assertTrue(found)
        self.assertEqual(found, ids(self.report("check", path, "--no-reductions")))

    def test_an_id_names_the_rule_that_its_change_resolved(self):
        for flags in [], ["--no-reductions"]:
            found = ids(self.report("check", DATA / "two-rules.yaml", *flags))
            self.assertEqual({one for one in found if one.endswith("/Pod-deleted")},
                             {"no-lost-wakeup/InterPodAffinity/anti-affinity/Pod-deleted"})


if __name__ == "__main__":
    unittest.main()
