"""An example adapter, which lets `schedcheck conform` test the queue of tinyqueue.py.

It reads one JSON request per line, performs it on the queue, and reports the queue's contents.
All assertions are checked by schedcheck. docs/adapters.md describes the protocol.

    schedcheck conform --adapter "python3 conformance/example/adapter.py"
"""

import json
import sys
from typing import Any

import tinyqueue
from tinyqueue import Event, Hint, Queue

Json = dict[str, Any]

HELLO: Json = {
    "protocol": 1,
    "name": "tinyqueue",
    "levels": ["queue"],
    "capabilities": ["priority", "fifo", "precise-wakeups", "queueing-hints", "activate", "flush",
                     "kube-timing", "five-minute-pool", "error-counter", "strict-backoff"],
    "backoffSeconds": tinyqueue.MAX_BACKOFF,
    "flushSeconds": tinyqueue.MAX_UNSCHEDULABLE + tinyqueue.FLUSH_PERIOD,
}


def covers(registered: str, action: str) -> bool:
    """Returns whether a registration for the action `registered` matches `action`."""
    return registered in ("All", action) or registered == "Update" and action.startswith("Update")


def hint_of(script: Json) -> Hint:
    """Returns the queueing hint that a script's `events` table describes."""
    def queues(row: Json, event: Event) -> bool:
        return ((row["resource"] == "*" or event.resource.endswith(row["resource"]))
                and any(covers(action, event.action) for action in row["actions"])
                and row.get("hint") != "Skip"
                and ("label" not in row or row["label"] in event.labels))

    return lambda event: any(queues(row, event) for row in script.get("events", []))


class Case:
    """The state of one case. Each `start` request creates a new one."""

    def __init__(self, header: Json) -> None:
        self.queue = Queue()
        self.hints = {script["name"]: hint_of(script) for script in header.get("scripts", [])}
        self.metadata: dict[str, Json] = {}

    def create(self, manifest: Json) -> None:
        metadata = manifest["metadata"]
        namespace = metadata.get("namespace", "default")
        name = "Pod/" + ("" if namespace == "default" else namespace + "/") + metadata["name"]
        self.metadata[name] = {key: metadata.get(key, {}) for key in ("labels", "annotations")}
        self.queue.add(name, manifest.get("spec", {}).get("priority", 0))

    def patch(self, name: str, changes: Json) -> None:
        old = self.metadata[name]
        new = self.metadata[name] = {
            part: {key: value for key, value in (old[part] | changes.get(part, {})).items()
                   if value is not None} for part in old}
        if new != old and name in self.queue.pods:
            action = "Update" if new["labels"] == old["labels"] else "UpdatePodLabel"
            self.queue.update(name, Event("UnscheduledPod", action, new["labels"]))

    def take(self, request: Json) -> Json:
        queue = self.queue
        reply: Json = {}
        match request:
            case {"create": manifest}:
                self.create(manifest)
            case {"patch": name, "merge": {"metadata": changes, **rest}} if not rest:
                self.patch(name, changes)
            case {"delete": name} | {"done": name}:
                queue.remove(name)
            case {"pop": _}:
                reply["popped"] = queue.pop() or "nothing"
            case {"reject": name}:
                queue.reject(name, [self.hints[plugin] for plugin in request.get("by", [])])
            case {"activate": name}:
                if name in queue.pods:
                    queue.activate(queue.pods[name])
            case {"event": resource, "action": action}:
                for pod in queue.pods.values():
                    queue.deliver(pod, Event(resource, action, request.get("labels", {})))
            case {"wait": seconds}:
                for _ in range(seconds):
                    queue.tick()
            case _:
                return {"unsupported": "tinyqueue has no such operation"}
        places = ("active", "backoff", "unschedulable", "in-flight")
        return reply | {"queue": {place: queue.names_in(place) for place in places}}


def main() -> None:
    case = Case({})
    for line in sys.stdin:
        request = json.loads(line)
        if "hello" in request:
            reply = HELLO
        elif "start" in request:
            case, reply = Case(request["start"]), {}
        else:
            reply = case.take(request)
        print(json.dumps(reply | {"id": request["id"]}), flush=True)


if __name__ == "__main__":
    main()
