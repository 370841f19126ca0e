apiVersion: schedcheck/v1
kind: World
name: two-pending
description: >
  Two pending pods compete for a node that one of them may get once a third pod goes.
bound: 1
faults: []
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: e}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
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
changes:
  - delete: Pod/e
