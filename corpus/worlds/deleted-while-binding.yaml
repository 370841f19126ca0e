apiVersion: schedcheck/v1
kind: World
name: deleted-while-binding
description: >
  Pod e takes the only node, and may be deleted at any time, also while it is being bound. Pod p
  may arrive and preempt it.
bound: 2
faults: []
properties: [no-leaks, preempts-once]
objects:
  - kind: Node
    metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - kind: Pod
    metadata: {name: e}
    spec:
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
changes:
  - delete: Pod/e
  - create:
      kind: Pod
      metadata: {name: p}
      spec:
        priority: 10
        containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
