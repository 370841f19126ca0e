"""A small scheduling queue, as an example of code under test.

It does not depend on schedcheck. adapter.py connects the two.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field

MAX_BACKOFF = 10
MAX_UNSCHEDULABLE = 300
FLUSH_PERIOD = 30


@dataclass(frozen=True)
class Event:
    resource: str
    action: str
    labels: dict[str, str]


# A queueing hint, which returns whether an event may help a pod that its plugin has rejected.
Hint = Callable[[Event], bool]


@dataclass
class Pod:
    priority: int
    place: str = "active"  # or backoff, unschedulable, in-flight
    turn: int = 0
    rejectors: list[Hint] = field(default_factory=list)
    rejections: int = 0
    errors: int = 0
    failed_at: int = 0
    ready_at: int = 0
    # The events that arrived while the pod was in flight. They are checked once it is rejected.
    missed: list[Event] = field(default_factory=list)
    must_retry: bool = False


class Queue:
    def __init__(self) -> None:
        self.pods: dict[str, Pod] = {}
        self.now = 0
        self.turns = itertools.count()

    def add(self, name: str, priority: int) -> None:
        self.pods[name] = Pod(priority, turn=next(self.turns))

    def remove(self, name: str) -> None:
        self.pods.pop(name, None)

    def names_in(self, place: str) -> list[str]:
        return [name for name, pod in self.pods.items() if pod.place == place]

    def pop(self) -> str | None:
        name = min(self.names_in("active"), default=None,
                   key=lambda name: (-self.pods[name].priority, self.pods[name].turn))
        if name is not None:
            pod = self.pods[name]
            pod.place, pod.missed, pod.must_retry = "in-flight", [], False
        return name

    def reject(self, name: str, rejectors: list[Hint]) -> None:
        """Requeues a popped pod. An empty list of rejectors means that its attempt had an error."""
        pod = self.pods.get(name)
        if pod is None:
            return
        if rejectors:
            pod.rejections, pod.errors = pod.rejections + 1, 0
        else:
            pod.errors += 1
        pod.place, pod.rejectors, pod.turn = "unschedulable", rejectors, next(self.turns)
        pod.failed_at = self.now
        pod.ready_at = self.now + min(1 << (pod.errors or pod.rejections) - 1, MAX_BACKOFF)
        if pod.must_retry or not rejectors:
            self.wake(pod)
        for event in pod.missed:
            self.deliver(pod, event)

    def update(self, name: str, event: Event) -> None:
        """As in kube-scheduler, an update of an in-flight pod is an event for all such pods."""
        others = self.names_in("in-flight")
        for other in others if name in others else [name]:
            self.deliver(self.pods[other], event)

    def deliver(self, pod: Pod, event: Event) -> None:
        if pod.place == "in-flight":
            pod.missed.append(event)
        elif pod.place == "unschedulable" and any(hint(event) for hint in pod.rejectors):
            self.wake(pod)

    def wake(self, pod: Pod) -> None:
        pod.place = "backoff" if self.now < pod.ready_at else "active"

    def activate(self, pod: Pod) -> None:
        if pod.place == "in-flight":
            pod.must_retry = True
        else:
            pod.place = "active"

    def tick(self) -> None:
        """Advances the clock by one second, and runs the flushes that are due."""
        self.now += 1
        stale = [pod for pod in self.pods.values()
                 if pod.place == "unschedulable" and self.now - pod.failed_at > MAX_UNSCHEDULABLE]
        is_flush = bool(stale) and self.now % FLUSH_PERIOD == 0
        for pod in self.pods.values():
            if pod.place == "backoff" or is_flush and pod in stale:
                self.wake(pod)
            # As in kube-scheduler, a flush also makes the pods that are in flight retry.
            pod.must_retry |= is_flush
