"""Tests that schedcheck accepts exactly the configurations that a real kube-scheduler accepts.

The arguments are PROGRAM [COUNT], and SCHEDCHECK_KUBE_BIN names the folder of the real binary.

Each seed gives a valid configuration, and three of four then get one edit. Most edits break a rule
of upstream's decoding, validation or framework. Others look wrong and are allowed, or are allowed
only in some releases. The real scheduler is the only oracle for which is which.
"""

import copy
import os
import random
import re
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yaml

GROUP = "kubescheduler.config.k8s.io/"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
FIT, BALANCED = "NodeResourcesFit", "NodeResourcesBalancedAllocation"
FILTERS = ["NodeAffinity", "NodeName", "NodePorts", FIT, "TaintToleration", "VolumeZone",
           "InterPodAffinity", "PodTopologySpread", "VolumeBinding", "NodeUnschedulable"]
SCORES = ["ImageLocality", BALANCED, FIT, "NodeAffinity", "TaintToleration"]
PLUGINS = sorted({*FILTERS, *SCORES, "PrioritySort", "DefaultBinder", "DefaultPreemption",
                  "SchedulingGates", "DynamicResources", "NodeVolumeLimits", "VolumeRestrictions",
                  "SelectorSpread", "EBSLimits", "CinderLimits", "GCEPDLimits", "AzureDiskLimits",
                  "NodeDeclaredFeatures", "GangScheduling", "DeferredPodScheduling",
                  "PodGroupPodsCount", "TopologyPlacementGenerator"})
POINTS = ["preEnqueue", "queueSort", "preFilter", "filter", "postFilter", "preScore", "score",
          "reserve", "permit", "preBind", "bind", "postBind", "multiPoint", "placementGenerate",
          "placementScore", "podGroupPostFilter"]
# kube-scheduler refuses a plugin that was not built into it, and schedcheck cannot know that.
OUT_OF_TREE = ["Coscheduling", "NodeResourcesFitPlus"]
SHAPE = [{"utilization": 0, "score": 0}, {"utilization": 100, "score": 10}]
ZONES = {"maxSkew": 1, "topologyKey": "example.com/zone", "whenUnsatisfiable": "DoNotSchedule"}
POOL = {"key": "pool", "operator": "In", "values": ["a", "b"]}
GPU = {"name": "example.com/gpu", "ignoredByScheduler": True}


def named(*names):
    return [{"name": name} for name in names]


def some(rng, fields):
    """Keeps each field with a probability of one half."""
    return {key: value for key, value in fields.items() if rng.random() < 0.5}


def valid_profile(rng, name):
    arguments = some(rng, {
        "DefaultPreemption": some(rng, {"minCandidateNodesPercentage": rng.randint(0, 100),
                                        "minCandidateNodesAbsolute": rng.randint(1, 500)}),
        "InterPodAffinity": {"hardPodAffinityWeight": rng.randint(0, 100)},
        "NodeAffinity": {"addedAffinity": some(rng, {
            REQUIRED: {"nodeSelectorTerms": [{"matchExpressions": [POOL]}]},
            PREFERRED: [{"weight": 5, "preference": {"matchExpressions": [POOL]}}]})},
        BALANCED: {"resources": [{"name": "cpu", "weight": 1}, {"name": "memory"}]},
        FIT: some(rng, {
            "ignoredResources": ["example.com/gpu"], "ignoredResourceGroups": ["example.org"],
            "scoringStrategy": rng.choice([
                {"type": "MostAllocated", "resources": [{"name": "cpu", "weight": 7}]},
                {"type": "RequestedToCapacityRatio", "resources": [{"name": "cpu"}],
                 "requestedToCapacityRatio": {"shape": SHAPE}}])}),
        "PodTopologySpread": {"defaultingType": "List", "defaultConstraints": [ZONES]},
        "VolumeBinding": {"kind": "VolumeBindingArgs", "bindTimeoutSeconds": rng.randint(0, 900)},
        "Elsewhere": {"anything": [1, "goes"]}})
    return {"schedulerName": name, **some(rng, {
        "pluginConfig": [{"name": key, "args": value} for key, value in arguments.items()],
        "plugins": some(rng, {
            "multiPoint": {"disabled": named(*rng.sample(FILTERS, 2))},
            "filter": {"enabled": named(*rng.sample(FILTERS, 2)), "disabled": named("NodeName")},
            "score": {"enabled": [{"name": rng.choice(SCORES), "weight": rng.randint(0, 9)}],
                      "disabled": named(rng.choice(["*", *SCORES]))}})})}


def valid_config(rng, minor, address):
    versions = ["v1"] * (minor >= 25) + ["v1beta3"] * (minor <= 28) + ["v1beta2"] * (minor <= 27)
    config = {
        "apiVersion": GROUP + rng.choice(versions), "kind": "KubeSchedulerConfiguration",
        "profiles": [valid_profile(rng, name) for name in ["a", "b"][:rng.randint(1, 2)]],
        **some(rng, {
            "parallelism": rng.randint(1, 64), "percentageOfNodesToScore": rng.randint(0, 100),
            "podInitialBackoffSeconds": rng.randint(1, 10), "enableProfiling": False,
            "podMaxBackoffSeconds": rng.randint(10, 99),
            "clientConnection": some(rng, {"qps": 12.5, "burst": 30,
                                           "contentType": "application/json"}),
            "leaderElection": some(rng, {
                "leaderElect": rng.random() < 0.5, "leaseDuration": "1m30s", "retryPeriod": "1.5s",
                "renewDeadline": "12s", "resourceLock": "leases", "resourceName": "mine"}),
            "extenders": [{"urlPrefix": address, "prioritizeVerb": "rank", "weight": 2, **some(
                rng, {"filterVerb": "filter", "httpTimeout": "500ms", "ignorable": True,
                      "tlsConfig": {"insecure": True},
                      "managedResources": [{"name": "example.com/fpga"}]})}]})}
    # Dumping and loading copies the shared constants, so that an edit changes only one place.
    return yaml.safe_load(dump(config))


class Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data):
        return True


def dump(config):
    return yaml.dump(config, Dumper=Dumper, sort_keys=False)


def fields_of(value):
    """Yields a pair (mapping, key) for every key at any depth."""
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(value, dict):
            yield value, key
        if isinstance(item, (dict, list)):
            yield from fields_of(item)


def misspell_field(rng, config):
    owner, key = rng.choice(list(fields_of(config)))
    owner[rng.choice([key[:-1], key + "s", key.capitalize()])] = owner.pop(key)


def mistype_field(rng, config):
    owner, key = rng.choice(list(fields_of(config)))
    value = owner[key]
    others = [[value], {"name": value}, 1.5, 10**20, True]
    owner[key] = rng.choice(others + [str(value)] * 3 * isinstance(value, (int, float)))


def misplace_field(rng, config):
    owner, key = rng.choice(list(fields_of(config["profiles"])))
    config[key] = copy.deepcopy(owner[key])


def repeat_key(rng, config):
    key = rng.choice(list(config))
    return dump(config) + dump({key: config[key]})


def overwrite_by_merge(rng, config):
    config.pop("clientConnection", None)
    last = rng.choice(["burst", "qps"])
    return dump(config) + f"clientConnection:\n  <<: {{burst: 5}}\n  {last}: 6\n"


def enable_anywhere(rng, config):
    plugins(**{rng.choice(POINTS): {"enabled": named(rng.choice(PLUGINS))}})(rng, config)


def misspell_plugin(rng, config):
    name = rng.choice(FILTERS)
    name = rng.choice([name[:-1], name.lower(), name + "s", name[1] + name[0] + name[2:]])
    lists = {rng.choice(["enabled", "enabled", "disabled"]): named(name)}
    plugins(**{rng.choice(["filter", "multiPoint"]): lists})(rng, config)


def enable_out_of_tree(rng, config):
    plugins(filter={"enabled": named(rng.choice(OUT_OF_TREE))})(rng, config)


def setting(**fields):
    return lambda rng, config: config.update(fields)


def profile(**fields):
    return lambda rng, config: config["profiles"][0].update(fields)


def plugins(**points):
    return profile(plugins=points)


def arguments(name, **args):
    return profile(pluginConfig=[{"name": name, "args": args}])


def together(*edits):
    def edit(rng, config):
        for one in edits:
            one(rng, config)
    return edit


def extenders(*entries):
    return setting(extenders=list(entries))


def election(**fields):
    return setting(leaderElection=fields)


def strategy(kind="RequestedToCapacityRatio", **fields):
    return arguments(FIT, scoringStrategy={"type": kind, **fields})


def shape(*points):
    return strategy(requestedToCapacityRatio={
        "shape": [{"utilization": x, "score": y} for x, y in points]})


def spread(*constraints):
    return arguments("PodTopologySpread", defaultingType="List",
                     defaultConstraints=[{**ZONES, **one} for one in constraints])


def requirement(**fields):
    return arguments("NodeAffinity", addedAffinity={
        REQUIRED: {"nodeSelectorTerms": [{"matchExpressions": [{**POOL, **fields}]}]}})


def preference(weight, **term):
    return arguments("NodeAffinity",
                     addedAffinity={PREFERRED: [{"weight": weight, "preference": term}]})


# An edit changes the configuration in place or, if it needs YAML that no dict can express, returns
# the text. An edit that is listed several times is chosen more often.
WITHOUT_FIT = plugins(multiPoint={"disabled": named(FIT)})
EDITS = [
    *[misspell_field, mistype_field, enable_anywhere] * 12,
    *[misplace_field, misspell_plugin, repeat_key, overwrite_by_merge, enable_out_of_tree] * 2,
    *(setting(apiVersion=GROUP + one) for one in ("v1", "v1beta3", "v1beta2", "v1beta1")),
    setting(apiVersion=None), setting(metadata={"name": "mine"}), setting(parallelism=0),
    setting(parallelism=3 * 10**9), setting(kind="KubeSchedulerConfig"),
    setting(percentageOfNodesToScore=101), setting(percentageOfNodesToScore=-1),
    setting(podInitialBackoffSeconds=0), setting(podInitialBackoffSeconds=100),
    setting(podMaxBackoffSeconds=20.0), setting(delayCacheUntilActive=True),
    setting(healthzBindAddress=""), setting(metricsBindAddress="127.0.0.1:10251"),
    setting(healthzBindAddress="127.0.0.1:0"),
    setting(clientConnection={"burst": -1}), setting(clientConnection={"qps": -1}),
    election(leaseDuration="5s"), election(leaseDuration=15), election(retryPeriod="-1s"),
    election(renewDeadline="10"), election(renewDeadline=None), election(leaseDuration="1d"),
    election(resourceLock="endpointsleases"), election(resourceLock="configmaps"),
    election(leaderElect=False, leaseDuration="1s", resourceLock="none"),
    setting(profiles=[{"schedulerName": "a"}] * 2), setting(profiles=[{"schedulerName": "a"}, {}]),
    setting(profiles=[None]), setting(profiles=[]), profile(schedulerName=""),
    profile(percentageOfNodesToScore=50), profile(percentageOfNodesToScore=200),
    setting(profiles=[{"schedulerName": "a"}, {"schedulerName": "b", "plugins": {
        "queueSort": {"enabled": named("PrioritySort")}}}]),
    setting(profiles=[{"schedulerName": name, "pluginConfig": [
        {"name": "PrioritySort", "args": {"by": name}}]} for name in "ab"]),
    *(plugins(**{point: {"disabled": named("*")}})
      for point in ("queueSort", "bind", "multiPoint", "filter")),
    plugins(multiPoint={"disabled": named("PrioritySort")}),
    plugins(multiPoint={"disabled": named("*"), "enabled": named("PrioritySort")}),
    plugins(multiPoint={"disabled": named("*"), "enabled": named("PrioritySort", "DefaultBinder")}),
    plugins(bind={"disabled": named("*"), "enabled": named("DefaultBinder")}),
    plugins(queueSort={"enabled": named("PrioritySort", "PrioritySort")}),
    plugins(filter={"enabled": named("NodeName", "NodeName")}),
    plugins(filter={"disabled": named("NodeName", "NodeName", "")}),
    plugins(multiPoint={"enabled": named("NodePorts", "NodePorts")}),
    plugins(multiPoint={"enabled": named("ImageLocality", "ImageLocality")},
            score={"enabled": named("ImageLocality")}),
    plugins(filter={"enabled": named("*")}), plugins(filter={"enabled": [{"weight": 1}]}),
    plugins(score={"enabled": [{"name": "ImageLocality", "weight": -1}]}),
    *(profile(pluginConfig=named(name)) for name in ("EBSLimits", "SelectorSpread", FIT)),
    profile(pluginConfig=named("Elsewhere", "Elsewhere")),
    profile(pluginConfig=[{"name": "VolumeBinding", "args": []}]),
    arguments("NodePorts", anything=1), arguments("NodeAfinity", anything=1),
    arguments(FIT, kind="NodeAffinityArgs"), arguments(FIT, apiVersion=GROUP + "v1beta3"),
    arguments("DefaultPreemption", minCandidateNodesPercentage=101),
    arguments("DefaultPreemption", minCandidateNodesAbsolute=-1),
    arguments("DefaultPreemption", minCandidateNodesAbsolute=0),
    arguments("DefaultPreemption", minCandidateNodesPercentage=0, minCandidateNodesAbsolute=0),
    arguments("DynamicResources", filterTimeout="-1s"),
    arguments("DynamicResources", filterTimeout="0s"),
    arguments("DynamicResources", bindingTimeout="1m"),
    arguments("DynamicResources", bindingTimeout="1ms"),
    arguments("InterPodAffinity", hardPodAffinityWeight=101),
    arguments("InterPodAffinity", ignorePreferredTermsOfExistingPods=True),
    arguments("VolumeBinding", bindTimeoutSeconds=-1), arguments("VolumeBinding", shape=SHAPE),
    arguments("VolumeBinding", shape=[]),
    arguments(BALANCED, resources=[{"name": "cpu", "weight": 2}]),
    arguments(BALANCED, resources=named("cpu", "cpu")),
    arguments(FIT, ignoredResources=["a/b/c"]), arguments(FIT, ignoredResources=["Example.com/a"]),
    arguments(FIT, ignoredResourceGroups=["example.com/gpu"]),
    together(WITHOUT_FIT, arguments(FIT, ignoredResources=["-"])),
    together(WITHOUT_FIT, arguments(FIT, ignored=[])),
    strategy("Balanced"), strategy(None), strategy(), shape(), shape((50, 1), (50, 2)),
    shape((101, 1)), shape((0, 11)),
    strategy("LeastAllocated", resources=[{"name": "cpu", "weight": 101}]),
    strategy("LeastAllocated", requestedToCapacityRatio={"shape": SHAPE}),
    arguments("PodTopologySpread", defaultConstraints=[ZONES]),
    arguments("PodTopologySpread", defaultingType="Custom"),
    spread({"maxSkew": 0}), spread({"topologyKey": ""}), spread({"topologyKey": "a b"}),
    spread({"whenUnsatisfiable": "Never"}), spread({"labelSelector": {}}), spread({}, {}),
    spread({}, {"whenUnsatisfiable": "ScheduleAnyway"}), spread({"minDomains": 2}),
    spread({"nodeTaintsPolicy": "Honor"}),
    requirement(operator="Equals"), requirement(values=[]), requirement(operator="Exists"),
    requirement(operator="Gt", values=["a"]), requirement(operator="Gt", values=["7"]),
    requirement(key="pool!"), requirement(values=["a b"]), requirement(values=[7]),
    preference(1, matchExpressions=[{**POOL, "values": []}]),
    preference(0, matchExpressions=[{**POOL, "values": []}]),
    preference(1, matchFields=[{**POOL, "key": "metadata.name"}]),
    extenders({"prioritizeVerb": "rank"}), extenders({"weight": -1}),
    extenders({"bindVerb": "bind"}, {"bindVerb": "bind"}), extenders({"httpTimeout": 30}),
    extenders({"tlsConfig": {"caData": "not base64"}}),
    extenders({"tlsConfig": {"insecure": True, "caData": "AAAA"}}),
    *(extenders({"managedResources": named(name)})
      for name in ("gpu", "kubernetes.io/gpu", "requests.example.com/gpu", "example.com/")),
    extenders({"managedResources": [GPU]}), extenders(*[{"managedResources": [GPU]}] * 2),
    together(WITHOUT_FIT, profile(pluginConfig=[]), extenders({"managedResources": [GPU]})),
]

CLUSTER = """\
{apiVersion: v1, kind: Node, metadata: {name: n1}, status: {capacity: {pods: 9}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: a}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: q},
 spec: {schedulerName: a, containers: [{name: a, image: a}]}}
"""


class Comparison:
    def __init__(self, program, folder, address):
        self.program, self.folder, self.address = program, folder, address
        self.scheduler = Path(os.environ["SCHEDCHECK_KUBE_BIN"], "kube-scheduler")
        version = subprocess.check_output([self.scheduler, "--version"], text=True)
        self.minor = int(re.search(r"v1\.(\d+)", version)[1])
        self.edits = random.Random(0).sample(EDITS, len(EDITS))
        (folder / "cluster.yaml").write_text(CLUSTER)

    def run(self, seed):
        """Returns whether kube-scheduler refuses the seed's configuration, and any difference."""
        rng = random.Random(seed)
        config = valid_config(rng, self.minor, self.address)
        edit = self.edits[(seed - seed // 4 - 1) % len(self.edits)] if seed % 4 else None
        text = edit and edit(rng, config) or dump(config)
        path = self.folder / f"{seed}.yaml"
        path.write_text(text)
        # The scheduler builds its profiles, writes them out and exits, with no API server.
        real = subprocess.run(
            [self.scheduler, "--config", path, "--master", self.address, "--secure-port", "0",
             "--write-config-to", self.folder / f"{seed}.out"],
            env={}, capture_output=True, text=True, timeout=120, check=False)
        ours = subprocess.run(
            [self.program, "check", path, self.folder / "cluster.yaml", "--changes", "0",
             "--release", f"1.{self.minor}", "--threads", "1", "--time-limit", "60"],
            capture_output=True, text=True, check=False)
        refuses = real.returncode != 0
        if edit is enable_out_of_tree:
            agrees = refuses and ours.returncode != 2 and "not modelled" in ours.stdout
        elif refuses:
            agrees = edit is not None and ours.returncode == 2 and path.name in ours.stderr
        else:
            agrees = ours.returncode in (0, 1, 3)
        return refuses, None if agrees else (
            f"seed {seed}:\n{text}kube-scheduler exits with {real.returncode}: "
            f"{real.stderr[-400:]}\nschedcheck exits with {ours.returncode}: {ours.stderr}")


def main():
    count = int(sys.argv[2]) if len(sys.argv) > 2 else 40
    # A port that is bound, and on which nothing listens, refuses every connection.
    with tempfile.TemporaryDirectory() as folder, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        comparison = Comparison(sys.argv[1], Path(folder),
                                f"http://127.0.0.1:{closed.getsockname()[1]}")
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            results = list(pool.map(comparison.run, range(count)))
    differences = [difference for _, difference in results if difference]
    refused = sum(refuses for refuses, _ in results)
    print(*differences, sep="\n")
    print(f"kube-scheduler 1.{comparison.minor} refuses {refused} of {count} configurations; "
          f"schedcheck differs on {len(differences)}")
    sys.exit(1 if differences or refused < count // 4 else 0)


if __name__ == "__main__":
    main()
