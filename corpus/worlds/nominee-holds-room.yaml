apiVersion: schedcheck/v1
kind: World
name: nominee-holds-room
description: >
  A nominated pod reserves the room that a smaller pod needs, and may be deleted.
bound: 1
faults: []
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
    status: {allocatable: {cpu: 2, pods: 10}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: victim}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: big}
    spec:
      priority: 10
      containers: [{name: app, image: pause, resources: {requests: {cpu: 2}}}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: small}
    spec:
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
changes:
  - delete: Pod/big
