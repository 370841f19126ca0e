apiVersion: schedcheck/v1
kind: World
name: leaks
description: >
  Pod p does not fit. A larger node may wake it, and it may be deleted wherever it is in the queue.
bound: 2
faults: []
properties: [no-leaks]
objects:
  - kind: Node
    metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - kind: Pod
    metadata: {name: p}
    spec:
      containers: [{name: app, image: pause, resources: {requests: {cpu: 2}}}]
changes:
  - delete: Pod/p
  - {patch: Node/n1, merge: {status: {allocatable: {cpu: 2}}}}
