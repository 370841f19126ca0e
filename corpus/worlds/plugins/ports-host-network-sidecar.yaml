apiVersion: schedcheck/v1
kind: World
name: ports-host-network-sidecar
description: >
  A sidecar uses the port that a hostNetwork pod needs. The port of an ordinary init container does
  not count.
bound: 1
objects:
  - {apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {pods: "9"}}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: sidecar}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause}]
      initContainers:
        - name: proxy
          image: pause
          restartPolicy: Always
          ports: [{containerPort: 80, hostPort: 80}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: init}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause}]
      initContainers: [{name: setup, image: pause, ports: [{containerPort: 80, hostPort: 80}]}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec: {containers: [{name: app, image: pause, ports: [{containerPort: 80}]}], hostNetwork: true}
