apiVersion: schedcheck/v1
kind: World
name: gated-nominee
description: >
  Pod p is gated, and is nominated to the only node when the scheduler first sees it, as after a
  restart. A pod of lower priority may arrive, and p may lose its gate.
bound: 3
faults: []
objects:
  - kind: Node
    metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
    status: {allocatable: {cpu: 1, pods: 10}}
changes:
  - create:
      kind: Pod
      metadata: {name: p}
      spec:
        priority: 10
        schedulingGates: [{name: quota}]
        containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
      status: {nominatedNodeName: n1}
  - {patch: Pod/p, merge: {spec: {schedulingGates: null}}}
  - create:
      kind: Pod
      metadata: {name: low}
      spec:
        containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
