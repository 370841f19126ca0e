"""Writes a large cluster dump as kubectl would, for the benchmark of reading and slicing.

The objects are as bulky as real ones. Every pending pod has its own workload, so that no two are
equivalent and each has to be checked. One lost wake-up is planted: the pod `ledger` has
anti-affinity to two apps, and a pod of one of them keeps it off the only node that it selects.
Kubernetes 1.34 does not requeue it when that pod is deleted (defect B13).
"""

import argparse
import hashlib
import json
import re
import sys
from typing import Any, Iterator

Json = dict[str, Any]

HOST = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
TIME = "2026-03-01T08:00:00Z"
PODS_PER_NODE = 20
PENDING = 20
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


def digest(text: str, length: int = 64) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:length]


def fields_of(value: Any) -> Json:
    """Returns a managedFields entry of realistic size for the value."""
    if isinstance(value, dict):
        return {".": {}, **{f"f:{key}": fields_of(item) for key, item in value.items()}}
    if isinstance(value, list):
        return {f'k:{{"name":"{i}"}}': fields_of(item)
                for i, item in enumerate(value[:5]) if isinstance(item, dict)}
    return {}


def stored(kind: str, metadata: Json, spec: Json, status: Json) -> Json:
    managed = [{"apiVersion": "v1", "fieldsType": "FieldsV1", "fieldsV1": fields_of(part),
                "manager": manager, "operation": "Update", "time": TIME}
               for manager, part in (("kube-controller-manager", {"spec": spec}),
                                     ("kubelet", {"status": status}))]
    return {"apiVersion": "v1", "kind": kind,
            "metadata": {**metadata, "creationTimestamp": TIME, "managedFields": managed,
                         "resourceVersion": "4711", "uid": digest(metadata["name"], 32)},
            "spec": spec, "status": status}


def conditions(types: list[str], status: str) -> list[Json]:
    return [{"lastTransitionTime": TIME, "status": status, "type": one} for one in types]


def pool_of(index: int) -> str:
    return {0: "gpu", 1: "batch"}.get(index % 10, "general")


def node(index: int) -> Json:
    name = f"node-{index:04}"
    pool = pool_of(index)
    labels = {HOST: name, ZONE: f"zone-{index % 3}", "pool": pool, "kubernetes.io/os": "linux",
              "kubernetes.io/arch": "amd64", **({"disk": "nvme"} if index == 7 else {})}
    room = {"cpu": "15890m", "memory": "62Gi", "pods": "110", "ephemeral-storage": "90Gi",
            **({"nvidia.com/gpu": "1"} if pool == "gpu" else {})}
    spec: Json = {"podCIDR": f"10.{index // 256}.{index % 256}.0/24"}
    if pool != "general":
        spec["taints"] = [{"key": "pool", "value": pool, "effect": "NoSchedule"}]
    if index % 47 == 46:
        spec["unschedulable"] = True
    images = [{"names": [f"images.example/app-{i}@sha256:{digest(str(i))}",
                         f"images.example/app-{i}:1.{i}"], "sizeBytes": 1000000 * i}
              for i in range(50)]
    return stored("Node", {"name": name, "labels": labels}, spec, {
        "allocatable": room, "capacity": room, "images": images,
        "conditions": conditions(["MemoryPressure", "DiskPressure", "PIDPressure"], "False")
        + conditions(["Ready"], "True")})


def avoids(*apps: str, key: str = HOST) -> Json:
    return {"affinity": {"podAntiAffinity": {REQUIRED: [
        {"topologyKey": key, "labelSelector": {"matchLabels": {"app": app}}} for app in apps]}}}


def spreads(app: str, key: str) -> Json:
    return {"topologySpreadConstraints": [
        {"maxSkew": 1, "topologyKey": key, "whenUnsatisfiable": "DoNotSchedule",
         "labelSelector": {"matchLabels": {"app": app}}}]}


def pod(app: str, space: str, serial: str, rest: Json, cpu: str = "700m", port: int = 0,
        gpus: int = 0) -> Json:
    name = f"{app}-{digest(app, 9)}-{digest(serial, 5)}"
    token = f"kube-api-access-{digest(name, 5)}"
    requests = {"cpu": cpu, "memory": "1Gi", **({"nvidia.com/gpu": str(gpus)} if gpus else {})}
    container = {
        "name": app, "image": f"images.example/{app}:1.4", "imagePullPolicy": "IfNotPresent",
        "env": [{"name": f"SETTING_{i}", "value": digest(app + str(i), 16)} for i in range(6)],
        "ports": [{"containerPort": 8080, "protocol": "TCP",
                   **({"hostPort": port} if port else {})}],
        "resources": {"requests": requests, "limits": requests},
        "volumeMounts": [{"mountPath": "/var/run/secrets", "name": token, "readOnly": True}]}
    tolerations = [{"effect": "NoExecute", "key": f"node.kubernetes.io/{key}",
                    "operator": "Exists", "tolerationSeconds": 300}
                   for key in ("not-ready", "unreachable")]
    spec = {"containers": [container], "dnsPolicy": "ClusterFirst", "priority": 0,
            "restartPolicy": "Always", "schedulerName": "default-scheduler",
            "volumes": [{"name": token, "projected": {"defaultMode": 420, "sources": [
                {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}}]}}],
            **rest, "tolerations": tolerations + rest.get("tolerations", [])}
    status: Json = {"phase": "Pending", "conditions": conditions(["PodScheduled"], "False")}
    if "nodeName" in rest:
        status = {"phase": "Running", "startTime": TIME, "qosClass": "Guaranteed",
                  "conditions": conditions(
                      ["Initialized", "Ready", "ContainersReady", "PodScheduled"], "True"),
                  "containerStatuses": [{
                      "name": app, "containerID": f"containerd://{digest(name)}", "ready": True,
                      "imageID": f"images.example/{app}@sha256:{digest(app)}", "restartCount": 0,
                      "state": {"running": {"startedAt": TIME}}}]}
    owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": f"{app}-{digest(app, 9)}",
             "uid": digest(app, 32), "controller": True}
    return stored("Pod", {"name": name + serial, "namespace": space, "ownerReferences": [owner],
                          "labels": {"app": app, "pod-template-hash": digest(app, 9)}},
                  spec, status)


def assigned_to(index: int) -> Iterator[Json]:
    here = {"nodeName": f"node-{index:04}"}
    yield pod("agent", "system", f"{index}", here, port=9100)
    yield pod("proxy", "team-0", f"{index}", {**here, **avoids("proxy")})
    yield pod("web", "team-0", f"{index}", {**here, **spreads("web", ZONE)})
    yield pod("audit" if index == 7 else "filler", "team-0", f"{index}", here,
              gpus=int(pool_of(index) == "gpu"))
    for slot in range(4, PODS_PER_NODE):
        app = (index * PODS_PER_NODE + slot) % 397
        yield pod(f"app-{app}", f"team-{app % 30}", f"{index}x{slot}", here)


def pending(index: int) -> Json:
    if index == 0:
        return pod("ledger", "team-0", "", {"nodeSelector": {"disk": "nvme"},
                                            **avoids("audit", "backup")})
    tolerant = {"tolerations": [{"key": "pool", "operator": "Exists"}]}
    near = {"affinity": {"podAffinity": {REQUIRED: [
        {"topologyKey": ZONE, "labelSelector": {"matchLabels": {"app": "absent"}}}]}}}
    shapes: list[Json] = [
        {"rest": {}, "cpu": "2500m"}, {"rest": tolerant, "gpus": 1}, {"rest": avoids("proxy")},
        {"rest": {}, "port": 9100}, {"rest": {"nodeSelector": {"pool": "batch"}}}, {"rest": near},
        {"rest": spreads("web", ZONE), "cpu": "2500m"}, {"rest": avoids("web", key=ZONE)},
        {"rest": spreads("web", HOST)}]
    return pod(f"new-{index}", "team-0", "", **shapes[index % len(shapes)])


def objects(nodes: int) -> Iterator[Json]:
    yield from map(node, range(nodes))
    for index in range(nodes):
        yield from assigned_to(index)
    yield from map(pending, range(PENDING))


def scalar(value: Any) -> str:
    is_plain = isinstance(value, str) and re.fullmatch(r"[a-z.][\w./:@-]*\w|\.", value)
    return str(value) if is_plain else json.dumps(value)


def block(value: Any, indent: str) -> Iterator[str]:
    """Yields the value as YAML lines in kubectl's style. A YAML library would take minutes."""
    if isinstance(value, list):
        for item in value:
            if not isinstance(item, dict):
                yield f"{indent}- {scalar(item)}"
                continue
            first, *others = block(item, indent + "  ")
            yield f"{indent}- {first.lstrip()}"
            yield from others
        return
    for key, item in value.items():
        if isinstance(item, (dict, list)) and item:
            yield f"{indent}{scalar(key)}:"
            yield from block(item, indent + ("  " if isinstance(item, dict) else ""))
        else:
            yield f"{indent}{scalar(key)}: {scalar(item)}"


def without_managed_fields(manifest: Json) -> Json:
    manifest["metadata"].pop("managedFields", None)
    return manifest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=500, help="each has 20 pods")
    parser.add_argument("--yaml", action="store_true")
    parser.add_argument("--lean", action="store_true", help="no managedFields, and no indentation")
    arguments = parser.parse_args()
    items = objects(arguments.nodes)
    if arguments.lean:
        items = map(without_managed_fields, items)
    dump = {"apiVersion": "v1", "items": list(items), "kind": "List"}
    if arguments.yaml:
        sys.stdout.writelines(line + "\n" for line in block(dump, ""))
    else:
        json.dump(dump, sys.stdout, indent=None if arguments.lean else 4)


if __name__ == "__main__":
    main()
