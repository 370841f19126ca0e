"""Runs `schedcheck check` on the tree's real plugins, in small worlds that make them reject pods.

The release has lost wake-ups of its own, so `check` finds some in any tree. A finding is new if the
reference, with the release's plugin files in place of the tree's plugins, passes its scenario.
"""

from comparison import ROOT, TIMEOUT, Comparison, file_of
from program import Json
from release import Release
from report import SCENARIO_FILE

# The plugins that have to reject a pod in each world. NodeName has no world, because a pod with a
# nodeName is never pending. The other plugins for volumes and devices are left to the other stages.
WORLDS = {
    "corpus/worlds/affinity.yaml": ["InterPodAffinity"],
    "corpus/worlds/anti-affinity.yaml": ["InterPodAffinity"],
    "corpus/worlds/anti-two-keys.yaml": ["InterPodAffinity"],
    "corpus/worlds/repelled.yaml": ["InterPodAffinity"],
    "corpus/worlds/spread.yaml": ["PodTopologySpread"],
    "corpus/worlds/spread-node-gone.yaml": ["PodTopologySpread"],
    "corpus/worlds/spread-owned.yaml": ["PodTopologySpread"],
    "corpus/worlds/spread-policies.yaml": ["PodTopologySpread"],
    "corpus/worlds/node-filters.yaml": ["NodeAffinity", "NodeResourcesFit", "NodeUnschedulable",
                                        "TaintToleration"],
    "corpus/worlds/gates.yaml": ["SchedulingGates"],
    "corpus/worlds/volumes.yaml": ["NodeVolumeLimits"],
    "corpus/worlds/volumes-shared-disk.yaml": ["VolumeRestrictions"],
    "conformance/verify/worlds/host-ports.yaml": ["NodePorts"],
    "corpus/worlds/declared-features.yaml": ["NodeDeclaredFeatures"],
}
# These say that a world does not resolve every rejection or call every hint, which no single world
# is meant to. `drift` covers the hints.
EXPECTED_LIMITATIONS = ("never-called", "rule-not-resolved")


def outcome_on_reference(comparison: Comparison, finding: Json, release: Release) -> str:
    scenario = finding["scenario"]
    files = [plugin for plugin in scenario.get("plugins", []) if not plugin.get("remote")]
    with file_of(scenario | {"plugins": files}) as file:
        report = comparison.schedcheck.report("replay", file, *release.flags())
    return str(report["results"][0]["outcome"])


def check_world(comparison: Comparison, world: str) -> None:
    plugins = [plugin for plugin in WORLDS[world] if plugin in comparison.plugins]
    release = comparison.release
    flags = [comparison.adapter_flag(*plugins), *release.flags()]
    report = comparison.schedcheck.report("check", f"{ROOT}/{world}", *flags,
                                          "--threads=1", TIMEOUT)
    for finding in report["findings"] + report["notes"]:
        outcomes = {outcome_on_reference(comparison, finding, one)
                    for one in {release, release.as_shipped()}}
        if "fail" in outcomes:
            continue
        with comparison.lock:
            if "pass" not in outcomes:
                comparison.report.undecided.append(
                    f"check of {world}: the reference cannot replay {finding['id']}")
            elif all(fault.subject != finding["id"] for fault in comparison.report.faults):
                comparison.add_fault("check", finding["id"], finding["summary"],
                                     finding["scenario"], ["replay", SCENARIO_FILE, *flags])
    reasons = [one["message"] for one in report["limitations"]
               if one["blocksVerdict"] and one["kind"] not in EXPECTED_LIMITATIONS]
    if not reasons and not report["stats"]["complete"]:
        reasons = ["the search was not run to its end"]
    comparison.report.undecided += [f"check of {world}: {reason}" for reason in reasons]
    comparison.count("states of check", report["stats"]["states"])
