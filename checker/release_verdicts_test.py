"""Which release a run takes, and inputs whose right verdict depends on it.

    release_verdicts_test.py SCHEDCHECK
"""
import json
import subprocess
import unittest
from pathlib import Path

from verdicts_test import DATA, PROGRAM, Case, blockers, node, pod, world

RELEASES = DATA / "releases"
QUICK = ("--changes", "0")


def running(name, version):
    result = node(name)
    result["status"]["nodeInfo"] = {"kubeletVersion": version}
    return result


class TheDefault(Case):
    def test_is_the_newest_release_if_no_node_has_a_version(self):
        report = self.report("check", [node("a"), pod("p")], *QUICK)
        self.assertEqual(report["release"], "1.37")
        self.assertIn("the newest is 1.37.3", report["releaseReason"])

    def test_is_the_newest_version_of_the_nodes(self):
        for versions, release, reason in [
                (["v1.35.12"], "1.35", "1.35.12"),
                (["v1.36.2-gke.1200", "v1.34.3"], "1.36.2", "1.36.2"),
                (["v1.35.4+k3s1", ""], "1.35.4", "1.35.4"),
                (["v1.37.9"], "1.37", "nearest modelled release is 1.37.3"),
                (["v1.33.1-eks-a737599"], "1.33", "nearest modelled release is 1.33.4")]:
            with self.subTest(versions):
                nodes = [running(f"n{i}", version) for i, version in enumerate(versions)]
                report = self.report("check", [*nodes, pod("p")], *QUICK)
                self.assertEqual((report["release"], blockers(report)), (release, set()))
                self.assertIn(reason, report["releaseReason"])

    def test_yields_to_a_flag(self):
        report = self.report("check", [running("a", "v1.35.12"), pod("p")], "--release", "1.33",
                             *QUICK)
        self.assertEqual((report["release"], report["releaseReason"]), ("1.33", ""))

    def test_follows_the_nodes_of_a_world_or_a_scenario(self):
        objects = [running("a", "v1.36.5"), pod("p")]
        self.assertEqual(self.report("check", world(objects, []))["release"], "1.36.5")
        scenario = json.loads(Path("corpus/defects/B70.json").read_bytes())
        self.assertEqual(self.report("replay", scenario)["verdict"], "holds")
        scenario["steps"].insert(0, {"create": running("full", "v1.36.5")})
        scenario["steps"][0]["create"]["status"]["allocatable"]["pods"] = 0
        self.assertEqual(self.report("replay", scenario)["verdict"], "violated")

    def test_of_a_replay_is_the_release_of_the_finding(self):
        report = self.report("check", "corpus/worlds/selectors.yaml", "--release", "1.36.5")
        (scenario,) = (one["scenario"] for one in report["findings"] if one["defects"] == ["B70"])
        self.assertEqual(self.report("replay", scenario)["verdict"], "violated")
        self.assertEqual(self.report("replay", scenario, "--release", "1.36")["verdict"], "holds")

    def test_never_holds_for_nodes_of_a_release_that_is_not_modelled(self):
        for version in ("v1.38.0", "v1.21.5", "v2.0.0"):
            with self.subTest(version):
                inputs = [running("a", version), pod("p")]
                self.assertEqual(blockers(self.report("check", inputs, *QUICK)),
                                 {"release-not-modelled"})
                self.assertEqual(
                    self.report("check", inputs, "--release", "1.37", *QUICK)["verdict"], "holds")


class Patches(Case):
    def test_have_a_defect_until_the_one_that_fixed_it(self):
        for defect, broken, fixed in [("B67", "1.35.10", "1.35.11"), ("B67", "1.36.6", "1.36.7"),
                                      ("B67", "1.37.2", "1.37.3"), ("B70", "1.35.9", "1.35.10"),
                                      ("B70", "1.36.5", "1.36.6"), ("B70", "1.36.0", "1.37.0"),
                                      ("B71", "1.37.3", "1.37.3-ideal")]:
            with self.subTest(defect=defect, broken=broken):
                verdicts = [self.report("replay", f"corpus/defects/{defect}.json", "--release",
                                        release)["verdict"] for release in (broken, fixed)]
                self.assertEqual(verdicts, ["violated", "holds"])

    def test_are_all_in_a_range_that_names_one(self):
        verdicts = [self.report("replay", "corpus/defects/B70.json", "--release", span)["verdict"]
                    for span in ("1.35.10..1.36.6", "1.35..1.36")]
        self.assertEqual(verdicts, ["violated", "holds"])


class PodLevelResources(Case):
    def test_take_a_limit_range_into_account_from_1_37(self):
        limits = {"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "l"},
                  "spec": {"limits": [{"type": "Container", "defaultRequest": {"cpu": "100m"}}]}}
        inputs = [limits, node("a"), pod("p", resources={"limits": {"cpu": 5}})]
        for release, fits in [("1.36-ideal", False), ("1.37-ideal", True)]:
            report = self.report("check", inputs, "--release", release, *QUICK)
            exercised = {one["name"] for one in report["properties"] if one["exercised"]}
            self.assertEqual("room-accounted" in exercised, fits, release)

    def test_keep_the_request_that_they_took_from_a_container(self):
        def asking(cpu):
            return [{"name": "c", "image": "pause", "resources": {"requests": {"cpu": cpu}}}]

        for own, release, state in [({"requests": {"memory": "1Gi"}}, "1.36", "bound"),
                                    ({"requests": {"memory": "1Gi"}}, "1.37", "pending"),
                                    ({"limits": {"memory": "1Gi"}}, "1.36", "pending")]:
            big = node("a")
            big["status"]["allocatable"]["memory"] = "8Gi"
            steps = [{"create": big}, {"create": pod("p", containers=asking(5), resources=own)},
                     {"patch": "Pod/p", "merge": {"spec": {"containers": asking(1)}}},
                     {"expect": "Pod/p", "is": state}]
            scenario = {"apiVersion": "schedcheck/v1", "kind": "Scenario", "name": "s",
                        "steps": steps}
            self.assertEqual(self.report("replay", scenario, "--release", release)["verdict"],
                             "holds", (own, release))


class NewerReleases(Case):
    def test_do_what_their_binaries_do(self):
        for name, releases in [("disk-spellings", "1.34.."), ("shared-host-port", "1.34.."),
                               ("no-postfilter-clears-nomination", "1.35.."),
                               ("pod-level-resize", "1.36.."), ("resize-sum-of-1-37", "1.37"),
                               ("restart-rules", "1.35.."),
                               ("topology-labels-at-binding", "1.35..")]:
            with self.subTest(name):
                report = self.report("replay", RELEASES / f"{name}.yaml", "--release", releases)
                self.assertEqual(report["verdict"], "holds")

    def test_accept_a_configuration_that_the_one_before_refuses(self):
        for name in ("config-new-points", "config-prefilter-of-1-37"):
            with self.subTest(name):
                codes = [subprocess.run([PROGRAM, "check", RELEASES / f"{name}.yaml", "--release",
                                         release, *QUICK], capture_output=True,
                                        check=False).returncode for release in ("1.36", "1.37")]
                self.assertEqual(codes, [2, 0])

    def test_never_hold_for_a_pod_that_needs_a_driver_or_a_device_class(self):
        for name, before in [("csi-driver-missing", "1.36"), ("device-class", "1.35")]:
            with self.subTest(name):
                verdicts = [self.report("check", RELEASES / f"{name}.yaml", "--release", release,
                                        *QUICK)["verdict"] for release in (before, "1.37")]
                self.assertEqual(verdicts, ["holds", "inconclusive"])

    def test_never_hold_for_a_member_of_a_pod_group(self):
        for release, member in [
                ("1.35", pod("p", workloadRef={"name": "w", "podGroup": "g"})),
                ("1.36", pod("p", schedulingGroup={"podGroupName": "g"})),
                ("1.37", pod("p", schedulingGroup={"podGroupName": "g"}))]:
            with self.subTest(release):
                report = self.report("check", [node("a"), member], "--release", release, *QUICK)
                self.assertEqual(report["verdict"], "inconclusive")

    def test_give_a_workload_nodes_that_declare_the_feature_which_it_needs(self):
        rule = {"action": "RestartAllContainers", "exitCodes": {"operator": "In", "values": [1]}}
        needy = pod("p", containers=[{"name": "c", "image": "pause", "restartPolicy": "Never",
                                      "restartPolicyRules": [rule]}])
        for inputs in ([needy], [node("a"), needy]):
            report = self.report("check", inputs, "--release", "ideal", "--changes", "1")
            self.assertEqual(report["verdict"], "holds")
            exercised = {one["name"] for one in report["properties"] if one["exercised"]}
            self.assertLessEqual({"hints-respected", "room-accounted"}, exercised)


if __name__ == "__main__":
    unittest.main()
