apiVersion: schedcheck/v1
kind: World
name: fit-pod-level-overhead
description: >
  The pod is too large only when its overhead is added to its pod-level request.
bound: 1
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1}
    status: {allocatable: {pods: "9", memory: 4Gi}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: e}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause, resources: {requests: {memory: 2Gi}}}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      containers: [{name: app, image: pause, resources: {requests: {memory: 1Gi}}}]
      resources: {requests: {memory: 2Gi}}
      overhead: {memory: 128Mi}
