"""A differential test of `check` against `prove`, on random plugin files with one planted fault.

    random_plugins_test.py SCHEDCHECK [COUNT [FIRST_SEED]]

Each plugin has one rule, which reads a random field of a random kind through a random expression.
It comes with a cluster in which the rule rejects a pod. The fault is a dropped registration, a
registration for the wrong action, or a hint that is too strict. `check` must find what `prove`
refutes, must find no single-change bug in what `prove` proves, and must hold without the fault.
"""
import collections
import concurrent.futures
import copy
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

CUSTOM = {"apiVersion": "example.com/v1", "collection": "widgets", "fields": {
    "spec": {"size": "int", "mode": "Fast|Slow|Off", "open": "bool", "owner": "string",
             "limits": "map quantity", "zones": "[]string",
             "slots": [{"name": "string", "ports": [{"number": "int", "free": "bool"}]}]},
    "status": {"free": "quantity", "phase": "string", "conditions": "[]Condition"}}}

# `condition` is an expression about the object `o`. `false` and `true` are parts of a manifest that
# give it that value. `action` is the ActionType of the update between them, or None if that update
# emits no event.
Field = collections.namedtuple("Field", "condition false true action")


def nested(path, value):
    for key in reversed(path.split(".")):
        value = {key: value}
    return value


def merged(first, second):
    if not (isinstance(first, dict) and isinstance(second, dict)):
        return copy.deepcopy(second)
    return {**first, **{key: merged(first.get(key), item) for key, item in second.items()}}


def metadata_fields(rng, label, annotation, rest):
    key, word = rng.choice(["tier", "example.com/state"]), rng.choice(["gold", "on", "v2"])
    far = rng.choice([3, 40, 7000])

    def labels(value):
        return {"metadata": {"labels": {key: value}}}

    def notes(value):
        return {"metadata": {"annotations": {key: value}}}

    return [
        Field(f"o.metadata.labels['{key}'] == '{word}'", labels("no"), labels(word), label),
        Field(f"o.metadata.labels['{key}'] in ['a', '{word}']", {}, labels(word), label),
        Field(f"!('{key}' in o.metadata.labels)", labels(word), {}, label),
        Field(f"o.metadata.labels['{key}'].startsWith('{word}')", {}, labels(word + "1"), label),
        Field(f"o.metadata.annotations['{key}'] == '{word}'", {}, notes(word), annotation),
        Field(f"int(o.metadata.annotations['{key}']) > {far}", notes("1"), notes(str(far + 1)),
              annotation),
        Field("!('example.com/hold' in o.metadata.finalizers)",
              nested("metadata.finalizers", ["example.com/hold"]), {}, rest),
        Field("o.metadata.ownerReferences.exists(r, r.kind == 'Job')", {},
              nested("metadata.ownerReferences",
                     [{"apiVersion": "batch/v1", "kind": "Job", "name": "j", "uid": "u"}]), rest)]


def condition_field(rng, action):
    name = rng.choice(["Ready", "GpuReady"])

    def status(value):
        return nested("status.conditions", [{"type": name, "status": value}])

    return Field(f"o.status.conditions.exists(c, c.type == '{name}' && c.status == 'True')",
                 rng.choice([{}, status("False")]), status("True"), action)


def fields_of(kind, rng):
    far = rng.choice([2, 30, 5000])
    if kind == "Node":
        taint = {"key": "busy", "value": "yes", "effect": "PreferNoSchedule"}
        return metadata_fields(rng, "UpdateNodeLabel", "UpdateNodeAnnotation", None) + [
            condition_field(rng, "UpdateNodeCondition"),
            Field(f"o.status.allocatable['example.com/x'] >= {far}", {},
                  {"status": {"allocatable": {"example.com/x": far}}}, "UpdateNodeAllocatable"),
            Field(f"o.status.capacity['cpu'] > {far + 8}", {},
                  nested("status.capacity.cpu", far + 9), None),
            Field("o.spec.taints.all(t, t.key != 'busy')", nested("spec.taints", [taint]), {},
                  "UpdateNodeTaint")] * 2
    if kind in ("Pod", "own"):
        common = metadata_fields(rng, "UpdatePodLabel", "Update", "Update")

        def cpu(amount):
            return nested("spec.containers", [
                {"name": "c", "image": "pause", "resources": {"requests": {"cpu": amount}}}])

        common += [
            Field("requests(o)['cpu'] < 1", cpu(2), cpu("500m"), "UpdatePodScaleDown"),
            Field("o.spec.tolerations.exists(t, t.key == 'spot')", {},
                  nested("spec.tolerations", [{"key": "spot", "operator": "Exists"}]),
                  "UpdatePodToleration"),
            Field("o.spec.containers.exists(c, c.image == 'new')", {},
                  nested("spec.containers", [{"name": "c", "image": "new"}]), "Update")]
        if kind == "own":
            return common
        return common + [condition_field(rng, "Update"),
                         Field("o.status.phase == 'Running'", nested("status.phase", "Pending"),
                               nested("status.phase", "Running"), "Update")] * 2

    def plain(condition, path, false, true):
        return Field(condition, {} if false is None else nested(path, false), nested(path, true),
                     "Update")

    own = {
        "Widget": [
            plain(f"o.spec.size >= {far}", "spec.size", 1, far),
            plain(f"o.spec.size + o.spec.size - 1 > {far}", "spec.size", 0, far),
            plain("o.spec.mode == 'Fast'", "spec.mode", "Off", "Fast"),
            plain("o.spec.open", "spec.open", None, True),
            plain("o.spec.owner == 'team-' + pod.metadata.name", "spec.owner", "x", "team-p"),
            plain(f"o.spec.limits['cpu'] > {far}", "spec.limits.cpu", 1, far + 1),
            plain("'east' in o.spec.zones", "spec.zones", ["west"], ["east"]),
            plain("size(o.spec.zones) > 2", "spec.zones", None, ["a", "b", "c"]),
            plain("o.spec.slots.exists(s, s.ports.exists(x, x.number == 443 && x.free))",
                  "spec.slots", [{"name": "a", "ports": [{"number": 80}]}],
                  [{"name": "a", "ports": [{"number": 443, "free": True}]}]),
            plain(f"max([o.status.free, 1]) > {far}", "status.free", 0, far + 1),
            plain("o.status.phase == 'Up' && o.spec.size != 7", "status.phase", "Down", "Up"),
            condition_field(rng, "Update")] * 2,
        "PersistentVolumeClaim": [plain("has(o.spec.volumeName)", "spec.volumeName", None, "v")],
        "PodDisruptionBudget": [
            plain("o.status.disruptionsAllowed > 0", "status.disruptionsAllowed", 0, 1)],
        "CSINode": [
            plain(f"o.spec.drivers.exists(d, d.name == 'x' && d.allocatable.count >= {far})",
                  "spec.drivers", None, [{"name": "x", "allocatable": {"count": far}}])],
        "Service": [plain("o.spec.selector['app'] == 'web'", "spec.selector.app", "db", "web")]}
    return metadata_fields(rng, "Update", "Update", "Update") + own.get(kind, []) * 3


OTHERS = {"Widget": ("example.com/v1", "widgets", False),
          "Namespace": ("v1", "namespaces", False),
          "StorageClass": ("storage.k8s.io/v1", "storageClasses", False),
          "CSINode": ("storage.k8s.io/v1", "csiNodes", False),
          "PriorityClass": ("scheduling.k8s.io/v1", "priorityClasses", False),
          "PersistentVolume": ("v1", "persistentVolumes", False),
          "PersistentVolumeClaim": ("v1", "persistentVolumeClaims", True),
          "PodDisruptionBudget": ("policy/v1", "podDisruptionBudgets", True),
          "Service": ("v1", "services", True)}


def manifest(kind, name, *more):
    result = {"apiVersion": OTHERS.get(kind, ["v1"])[0], "kind": kind, "metadata": {"name": name}}
    if kind == "Pod":
        result["spec"] = {"containers": [{"name": "c", "image": "pause"}]}
    if kind == "Node":
        room = {"cpu": 8, "pods": 110}
        result["status"] = {"capacity": room, "allocatable": room}
    for part in more:
        result = merged(result, part)
    return result


def generate(seed):
    """Returns the correct plugin, the faulty one, the cluster, and whether updates emit events."""
    rng = random.Random(seed)
    kind = rng.choice(["Node", "Node", "Pod", "Pod", "own", "Widget", "Widget", "Widget",
                       rng.choice(list(OTHERS)), rng.choice(list(OTHERS))])
    field = rng.choice(fields_of(kind, rng))
    node, pod = manifest("Node", "n1"), manifest("Pod", "p")
    action = field.action or "Update"
    others = []
    if kind == "Node":
        rule, node = "!good(node)", merged(node, field.false)
        events = [("Node", "Add", "good(new)"), ("Node", action, "good(new) && !good(old)")]
    elif kind == "own":
        rule, pod = "!good(pod)", merged(pod, field.false)
        events = [("Pod", action, "isSelf(new) && good(new)")]
    elif kind == "Pod":
        most = rng.choice([0, 0, 1, 2])
        bad = "podsOn(node).filter(p, !good(p))"
        rule = rng.choice([f"size({bad}) > {most}", f"sum({bad}.map(p, 2)) >= {2 * most + 1}"])
        if most == 0 and rng.random() < 0.5:
            rule = "!podsOn(node).all(p, good(p))"
        others = [manifest("Pod", f"x{i}", field.false, nested("spec.nodeName", "n1"))
                  for i in range(most + 1)]
        events = [("Node", "Add", None), ("Pod", "Delete", "!good(old)"),
                  ("Pod", action, "good(new) && !good(old)")]
    else:
        _, collection, namespaced = OTHERS[kind]
        space = "pod.metadata.namespace, " if namespaced else ""
        name = "default" if kind == "Namespace" else "it"
        others = [manifest(kind, name, field.false)]
        events = [(kind, action, "good(new) && !good(old)"), (kind, "Add", "good(new)")]
        route = "named" if kind == "Namespace" else rng.choice(["named", "exists", "all", "count"])
        if route == "named":
            found = f"{collection}.named({space}'{name}')"
            rule = f"{found} == null || !good({found})"
        elif route == "all":
            rule = f"!{collection}.all(x, good(x))"
            events[1] = (kind, "Delete", "!good(old)")
        else:
            rule = (f"!{collection}.exists(x, good(x))" if route == "exists" else
                    f"size({collection}.filter(x, good(x))) < 1")

    point = "filter" if "node" in rule else rng.choice(["filter", "preFilter"])

    def plugin(registrations):
        return {"apiVersion": "schedcheck/v1", "kind": "Plugin", "name": "Random",
                **({"kinds": {"Widget": CUSTOM}} if kind == "Widget" else {}),
                "functions": {"good(o)": field.condition},
                point: [{"name": "rule", "reject": rule}],
                "events": [{"resource": resource, "actions": [one],
                            **({"queue": hint} if hint else {})}
                           for resource, one, hint in registrations]}

    faulty = list(events)
    at = rng.randrange(len(events))
    resource, one, hint = events[at]
    fault = rng.choice(["dropped", "narrowed", "strict"])
    subject = "old" if one == "Delete" else "new"
    if fault == "dropped":
        del faulty[at]
    elif fault == "narrowed":
        choices = {"Node": ["UpdateNodeLabel", "UpdateNodeCondition", "Delete"],
                   "Pod": ["UpdatePodLabel", "UpdatePodScaleDown", "Add"]}.get(
                       resource, ["Add", "Delete"])
        faulty[at] = (resource, rng.choice([other for other in choices if other != one]), hint)
    else:
        extra = rng.choice([f"{subject}.metadata.labels['notify'] == 'yes'",
                            f"!('quiet' in {subject}.metadata.annotations)",
                            f"size({subject}.metadata.finalizers) == 0"])
        faulty[at] = (resource, one, f"({hint or 'true'}) && {extra}")
    return plugin(events), plugin(faulty), [node, pod] + others, field.action is not None


def run(*words):
    done = subprocess.run([sys.argv[1], *map(str, words), "--json", "--release", "ideal",
                           "--threads", "1"], capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1, 3):
        raise AssertionError(f"{words}: exit {done.returncode}: {done.stderr}")
    return json.loads(done.stdout)


def lost_wakeups(report):
    return [one for one in report["findings"]
            if one["plugin"] == "Random" and one["property"].startswith("no-lost")]


def verdict_on(cluster, plugin):
    """Returns the verdict of a default run.

    A run of one second comes first, to save time: the default run would have its findings too.
    """
    if lost_wakeups(run("check", cluster, "--plugin", plugin, "--time-limit", 1)):
        return "violated"
    return run("check", cluster, "--plugin", plugin)["verdict"]


def dump_of(objects):
    """Gives each object a UID, so that it is read as stored and not validated as a manifest."""
    return {"apiVersion": "v1", "kind": "List", "items": [
        merged({"metadata": {"uid": f"uid-{i}"}}, one) for i, one in enumerate(objects)]}


def cluster_of(scenario):
    """Returns the scenario's objects as they are just before its last change."""
    objects = {}
    for step in [step for step in scenario["steps"] if "expect" not in step][:-1]:
        if "create" in step:
            objects[step["create"]["kind"], step["create"]["metadata"]["name"]] = step["create"]
        elif "patch" in step:
            key = step["patch"].split("/")[0], step["patch"].split("/")[-1]
            objects[key] = merged(objects[key], step["merge"])
    return dump_of(objects.values())


def compare(seed):
    """Returns the verdict on the seed's fault, and each way in which the commands were wrong."""
    correct, faulty, objects, has_events = generate(seed)
    errors = []
    with tempfile.TemporaryDirectory() as folder:
        def saved(name, value):
            path = Path(folder, name + ".json")
            path.write_text(json.dumps(value))
            return path

        cluster = saved("cluster", dump_of(objects))
        plugin = saved("faulty", faulty)
        proof = run("prove", plugin)
        outcome = proof["results"][0]["outcome"]
        for finding in lost_wakeups(proof):
            refuting = saved("refutation", cluster_of(finding["scenario"]))
            if verdict_on(refuting, plugin) != "violated":
                errors.append(f"check misses {finding['id']} in the cluster of the refutation")
        if outcome == "proved" and lost_wakeups(
                run("check", cluster, "--plugin", plugin, "--changes", 1)):
            errors.append("check finds a single-change lost wake-up in a proved plugin")
        result = outcome
        if outcome == "refuted":
            result = verdict_on(cluster, plugin)
        if has_events:
            report = run("check", cluster, "--plugin", saved("correct", correct))
            if report["verdict"] != "holds":
                errors.append(f"the correct form is {report['verdict']}: "
                              f"{report['caveats'] + [one['id'] for one in report['findings']]}")
    return result, errors


def main():
    count = int(sys.argv[2]) if len(sys.argv) > 2 else 12
    first = int(sys.argv[3]) if len(sys.argv) > 3 else 1
    seeds = range(first, first + count)
    results = collections.Counter()
    failed = False
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as executor:
        for seed, (result, errors) in zip(seeds, executor.map(compare, seeds)):
            results[result] += 1
            failed |= bool(errors)
            misses = [f"the fault is {result}"] if result in ("holds", "inconclusive") else []
            for error in errors + misses:
                print(f"seed {seed}: {error}", flush=True)
    real = results["violated"] + results["holds"] + results["inconclusive"]
    print(f"{count} plugins: {results['violated']} of the {real} faults that can lose a wake-up "
          f"are findings, {results['inconclusive']} are inconclusive, {results['holds']} hold; "
          f"{results['proved']} faults are proved harmless, and {results['unknown']} are unknown")
    sys.exit(1 if failed or real == 0 or results["violated"] < 0.95 * real else 0)


if __name__ == "__main__":
    main()
