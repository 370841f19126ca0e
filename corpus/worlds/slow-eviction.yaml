apiVersion: schedcheck/v1
kind: World
name: slow-eviction
description: >
  Pod p preempts pod e. Meanwhile another pod may leave the node, which wakes p but makes too little
  room for it.
bound: 1
faults: []
properties: [no-leaks, preempts-once]
objects:
  - kind: Node
    metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
    status: {allocatable: {cpu: 3, pods: 10}}
  - kind: Pod
    metadata: {name: e}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause, resources: {requests: {cpu: 2}}}]
  - kind: Pod
    metadata: {name: other}
    spec:
      nodeName: n1
      priority: 20
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
  - kind: Pod
    metadata: {name: p}
    spec:
      priority: 10
      containers: [{name: app, image: pause, resources: {requests: {cpu: 2}}}]
changes:
  - delete: Pod/other
