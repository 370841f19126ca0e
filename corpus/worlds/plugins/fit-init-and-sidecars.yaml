apiVersion: schedcheck/v1
kind: World
name: fit-init-and-sidecars
description: The pod is too large only while its init container runs beside its sidecar.
bound: 1
objects:
  - {apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {pods: "9", cpu: "4"}}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: e}
    spec: {nodeName: n1, containers: [{name: app, image: pause, resources: {requests: {cpu: "2"}}}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      containers: [{name: app, image: pause, resources: {requests: {cpu: "1"}}}]
      initContainers:
        - {name: proxy, image: pause, restartPolicy: Always, resources: {requests: {cpu: "1"}}}
        - {name: setup, image: pause, resources: {requests: {cpu: "2"}}}
