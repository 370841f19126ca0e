"""Stands in for a tree's adapter in verify_test.py: stand_in.py SETTINGS [PLUGIN...].

The reference answers for the scheduler, with the flags `serve` of the JSON file SETTINGS. The only
plugin is NodeUnschedulable, which skips every node event with `broken_hint`. When the case
`dies_in` starts, the process prints `dies` and exits.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

SETTINGS = json.loads(Path(sys.argv[1]).read_text())
CORDON = "node.kubernetes.io/unschedulable"
# With only these, most of the corpus is unsupported, which keeps the tests quick.
CAPABILITIES = ["pod-affinity", "priority", "fifo", "kube-timing", "precise-wakeups"]
objects: dict[str, Any] = {}


def tolerates_cordon(pod: dict[str, Any]) -> bool:
    return any(one.get("key", CORDON) == CORDON and one.get("effect", "NoSchedule") == "NoSchedule"
               for one in pod["spec"].get("tolerations", []))


def is_cordoned(node: dict[str, Any]) -> bool:
    return bool(node.get("spec", {}).get("unschedulable"))


def answer_for_plugin(request: dict[str, Any]) -> dict[str, Any]:
    if "load" in request:
        return {"instance": 0, "points": ["filter"], "events": [
            {"registration": 0, "resource": "Node", "hint": True,
             "actions": ["Add", "UpdateNodeTaint"]},
            {"registration": 1, "resource": "TargetPod", "hint": True,
             "actions": ["UpdatePodToleration"]}]}
    objects.update(request.get("objects", {}))
    pod, old, new = (objects.get(str(request.get(key)), {}) for key in ("pod", "old", "new"))
    if request["ask"] == "hint" and request["registration"] == 1:
        return {"queues": tolerates_cordon(new)}
    if request["ask"] == "hint":
        opens = not is_cordoned(new) and (not old or is_cordoned(old))
        return {"queues": opens and not SETTINGS["broken_hint"]}
    rejection = {"code": "UnschedulableAndUnresolvable", "reason": "cordoned"}
    nodes = [objects[str(number)] for number in request["cluster"].get("nodes", [])]
    return {"preFilter": {"code": "Success"}, "filter": {
        node["metadata"]["name"]:
            rejection if is_cordoned(node) and not tolerates_cordon(pod) else {"code": "Success"}
        for node in nodes}}


with subprocess.Popen([SETTINGS["schedcheck"], "serve", *SETTINGS["serve"]], text=True,
                      stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reference:
    assert reference.stdin and reference.stdout
    for line in sys.stdin:
        message = json.loads(line)
        if "start" in message and message["start"]["name"] == SETTINGS["dies_in"]:
            sys.exit(SETTINGS["dies"])
        if "load" in message or "ask" in message:
            reply = {"id": message["id"], **answer_for_plugin(message)}
        else:
            print(line, end="", file=reference.stdin, flush=True)
            reply = json.loads(reference.stdout.readline())
        if "hello" in message:
            reply |= {"plugins": ["NodeUnschedulable"], "release": "1.37.3",
                      "capabilities": CAPABILITIES}
        print(json.dumps(reply), flush=True)
