"""A remote plugin for redaction_test.py: tier_adapter.py FAULT FILE.

A pod runs only on a node whose label `tier` equals the pod's variable TIER. The plugin never
registers for a label change, so it always loses that wake-up. FAULT is `hint` for that bug alone,
or `panic` or `crash` to make it also fail on the tier `platinum`. Every request about a pod is
appended to FILE, so that the test can see which objects the plugin was given.
"""

import json
import sys

FAULT, SHOWN = sys.argv[1:]
objects = {}


def tier_of(pod):
    return next((variable.get("value") for container in pod["spec"].get("containers", [])
                 for variable in container.get("env", []) if variable.get("name") == "TIER"), None)


def run_filter(pod, nodes):
    if FAULT == "crash" and tier_of(pod) == "platinum":
        sys.exit("panic: no such tier")
    if FAULT == "panic" and tier_of(pod) == "platinum":
        return {"panic": "no such tier in " + json.dumps(pod), "stack": "tier.go:1\n"}
    statuses = {}
    for node in nodes:
        suits = tier_of(pod) in (None, node["metadata"].get("labels", {}).get("tier"))
        statuses[node["metadata"]["name"]] = (
            {"code": "Success"} if suits else {"code": "Unschedulable", "reason": "wrong tier"})
    return {"preFilter": {"code": "Success"}, "filter": statuses}


def answer(request):
    if "hello" in request:
        return {"protocol": 1, "plugins": ["Tier"], "vary": [
            {"kind": "Node", "field": ["metadata", "labels", "tier"], "values": ["platinum"]}]}
    if "load" in request:
        return {"instance": 1, "points": ["filter"], "events": [
            {"registration": 0, "resource": "Node", "actions": ["Add"], "hint": False}]}
    objects.update(request.get("objects", {}))
    with open(SHOWN, "a") as shown:
        shown.write(json.dumps(request))
    nodes = [objects[str(number)] for number in request["cluster"].get("nodes", [])]
    return run_filter(objects[str(request["pod"])], nodes)


for line in sys.stdin:
    message = json.loads(line)
    print(json.dumps({"id": message["id"], **answer(message)}), flush=True)
