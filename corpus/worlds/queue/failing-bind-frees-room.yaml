apiVersion: schedcheck/v1
kind: World
name: failing-bind-frees-room
description: >
  A second pod needs the room of a pod whose binding may fail.
bound: 1
faults: [bind]
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: a}
    spec:
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: b}
    spec:
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
changes: []
