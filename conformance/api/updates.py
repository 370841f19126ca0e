"""Generates updates that users and controllers attempt, whether or not an API server allows them.

Each update edits an object in place, and may return the subresource that it has to be sent to.
"""
import copy

from manifests import REQUIRED


def resize(pod, make):
    spec = pod["spec"]
    container = make.one(*spec["containers"], *spec.get("initContainers", []))
    before = copy.deepcopy(container["resources"])
    # Release 1.34 has two bugs that later releases have fixed, and both are avoided here. It
    # refuses to resize a container that has claims, and it lets a container without requests or
    # without limits gain them for any resource.
    if "resourceClaims" in spec:
        return ""
    side = container["resources"].setdefault(make.one("requests", "limits"), {})
    resource = make.one("cpu", "cpu", "memory", "ephemeral-storage" if len(before) == 2 else "cpu")
    # A removed request is defaulted from its limit again, so that update would change nothing.
    is_implied = side is container["resources"].get("requests") and resource in before.get(
        "limits", {})
    if resource in side and not is_implied and make.rng.random() < 0.2:
        del side[resource]
    else:
        side[resource] = make.one("50m", "200m", "1", "3") if resource == "cpu" else make.one(
            "32Mi", "512Mi", "1Gi", "2Gi")
    return "" if container["resources"] == before else "/resize"


def narrow(pod, make):
    terms = pod["spec"].setdefault("affinity", {}).setdefault("nodeAffinity", {}).setdefault(
        REQUIRED, {"nodeSelectorTerms": []})["nodeSelectorTerms"]
    requirement = {"key": "rack", "operator": "Exists"}
    if not terms or make.rng.random() < 0.3:
        terms.append({"matchExpressions": [requirement]})
    else:
        terms[0]["matchExpressions"].insert(make.one(0, 9, 9), requirement)


def setting(*path, to):
    """Returns an update that sets the field to one of the values. None removes the field."""
    def update(value, make):
        for key in path[:-1]:
            value = value[key] if isinstance(key, int) else value.setdefault(key, {})
        value[path[-1]] = copy.deepcopy(make.one(*to))
        if value[path[-1]] is None:
            del value[path[-1]]
        return "/status" if path[0] == "status" else ""
    return update


def adding(field, *items):
    def update(value, make):
        value["spec"][field] = (value["spec"].get(field) or []) + [make.one(*items)]
    return update


COMMON = [setting("metadata", "labels", "app", to=["db", "", "no good", None]),
          setting("metadata", "labels", "no good", to=["a"]),
          setting("metadata", "annotations", "example.com/a", to=["any text"])]
SELECTOR = setting("spec", "selector", to=[{"matchLabels": {"app": "web"}}, {"matchExpressions": [
    {"key": "app", "operator": "Exists"}]}])
BY_KIND = {
    "Pod": [resize] * 6 + [narrow] * 3 + [
        setting("spec", "nodeSelector", "disk", to=["ssd", "hdd", "no good", None]),
        setting("spec", "schedulingGates", to=[None, [{"name": "example.com/other"}]]),
        setting("spec", "containers", 0, "image", to=["example.com/app:2", " pad", None]),
        setting("spec", "tolerations", to=[[{"operator": "Exists"}]]),
        setting("spec", "nodeName", to=["node-2"]), setting("spec", "priority", to=[7]),
        setting("spec", "terminationGracePeriodSeconds", to=[1]),
        adding("tolerations", {"key": "a", "operator": "Exists"}, {"key": "a b"}, {"value": "a"},
               {"key": "a", "effect": "NoSchedule", "tolerationSeconds": 5})],
    "Node": [adding("taints", {"key": "a", "effect": "NoSchedule"}, {"key": "a"},
                    {"key": "sandbox", "effect": "NoExecute"}, {"key": "-", "effect": "NoExecute"},
                    {"key": "a", "value": "no good", "effect": "NoSchedule"}),
             setting("spec", "unschedulable", to=[True, None]),
             setting("spec", "providerID", to=["cloud://2", None]),
             setting("status", "allocatable", "example.com/gpu", to=["1", "500m", "-1"])],
    "PersistentVolumeClaim": [setting("spec", "volumeName", to=["pv-1", "pv-2", None]),
                              setting("spec", "storageClassName", to=["fast", "slow", None]),
                              setting("spec", "accessModes", to=[["ReadWriteMany"]]),
                              setting("spec", "volumeMode", to=["Block"])],
    "PersistentVolume": [setting("spec", "csi", to=[{"driver": "d.example.com",
                                                     "volumeHandle": "other"}]),
                         setting("spec", "capacity", "storage", to=["2Gi"]),
                         setting("spec", "storageClassName", to=["slow"]),
                         setting("spec", "nodeAffinity", to=[{"required": {"nodeSelectorTerms": [
                             {"matchExpressions": [{"key": "a", "operator": "Exists"}]}]}}])],
    "CSINode": [setting("spec", "drivers", 0, "allocatable", to=[{"count": 2}, {"count": 3}, None]),
                setting("spec", "drivers", 0, "nodeID", to=["other"]),
                setting("spec", "drivers", to=[None]),
                adding("drivers", {"name": "csi.example.com", "nodeID": "id"},
                       {"name": "no good", "nodeID": "id"})],
    "StorageClass": [setting("provisioner", to=["other.example.com"]),
                     setting("parameters", "type", to=["ssd", "hdd"]),
                     setting("volumeBindingMode", to=["Immediate"]),
                     setting("allowVolumeExpansion", to=[True, False])],
    "PriorityClass": [setting("value", to=[1000, 5]), setting("description", to=["a"]),
                      setting("preemptionPolicy", to=["Never", "PreemptLowerPriority", None])],
    "VolumeAttachment": [setting("spec", "nodeName", to=["node-2"]),
                         setting("spec", "source", "persistentVolumeName", to=["pv-2"])],
    "PodDisruptionBudget": [SELECTOR], "ReplicaSet": [SELECTOR], "Namespace": [],
    "StatefulSet": [SELECTOR, setting("spec", "serviceName", to=["other"]),
                    setting("spec", "replicas", to=[5])],
    "Service": [setting("spec", "selector", "app", to=["db", "no good"])],
    "ReplicationController": [setting("spec", "selector", to=[{"app": "db"}, {"tier": "front"}])],
}


def updated(stored, make):
    """Returns the object after one random update, and the subresource to send it to."""
    result = copy.deepcopy(stored)
    update = make.one(*COMMON, *BY_KIND[stored["kind"]] * 3)
    return result, update(result, make) or ""
