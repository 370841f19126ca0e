apiVersion: schedcheck/v1
kind: World
name: recreated
description: >
  A pod that does not fit is deleted, and is recreated under the same name.
bound: 2
faults: []
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      containers: [{name: app, image: pause, resources: {requests: {cpu: 2}}}]
changes:
  - delete: Pod/p
  - create:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
