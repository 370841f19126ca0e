apiVersion: schedcheck/v1
kind: World
name: victim-replaced
description: >
  Pod p preempts pod e, which may be deleted, and be created again on another node with a priority
  that protects it.
bound: 2
faults: []
objects:
  - kind: Node
    metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - kind: Node
    metadata: {name: n2, labels: {kubernetes.io/hostname: n2}}
    status: {allocatable: {cpu: 500m, pods: 10}}
  - kind: Pod
    metadata: {name: e}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
  - kind: Pod
    metadata: {name: p}
    spec:
      priority: 10
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
changes:
  - delete: Pod/e
  - create:
      kind: Pod
      metadata: {name: e}
      spec:
        nodeName: n2
        priority: 20
        containers: [{name: app, image: pause}]
