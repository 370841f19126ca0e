apiVersion: schedcheck/v1
kind: World
name: relist
description: >
  A pending pod and an assigned pod may each be deleted and created again. If the watch was broken
  meanwhile, the informer delivers both changes as one update.
bound: 3
faults: [relist]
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
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
changes:
  - delete: Pod/p
  - create:
      kind: Pod
      metadata: {name: p}
      spec:
        containers: [{name: app, image: pause, resources: {requests: {cpu: 500m}}}]
  - delete: Pod/e
  - create:
      kind: Pod
      metadata: {name: e}
      spec:
        nodeName: n2
        containers: [{name: app, image: pause}]
