apiVersion: schedcheck/v1
kind: World
name: resize
description: >
  Pod e is moving CPU from one of its containers to the other, and the kubelet has yet to follow.
  It needs four CPUs both before and after, which leaves two for pod p.
bound: 1
faults: []
objects:
  - kind: Node
    metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
    status: {allocatable: {cpu: 6, pods: 10}}
  - kind: Pod
    metadata: {name: e}
    spec:
      nodeName: n1
      containers:
        - {name: a, image: pause, resources: {requests: {cpu: 3}}}
        - {name: b, image: pause, resources: {requests: {cpu: 1}}}
    status:
      containerStatuses:
        - {name: a, resources: {requests: {cpu: 1}}}
        - {name: b, resources: {requests: {cpu: 3}}}
  - kind: Pod
    metadata: {name: p}
    spec:
      containers: [{name: app, image: pause, resources: {requests: {cpu: 2}}}]
changes:
  - delete: Pod/e
