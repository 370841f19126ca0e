apiVersion: schedcheck/v1
kind: World
name: ports-address-protocol
description: >
  Three assigned pods use the pod's host port. Only the one with the same protocol and the wildcard
  address conflicts with it.
bound: 1
objects:
  - {apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {pods: "9"}}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: tcp}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause, ports: [{containerPort: 53, hostPort: 53}]}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: other-address}
    spec:
      nodeName: n1
      containers:
        - name: app
          image: pause
          ports: [{containerPort: 53, hostPort: 53, protocol: UDP, hostIP: 192.0.2.2}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: every-address}
    spec:
      nodeName: n1
      containers:
        - {name: app, image: pause, ports: [{containerPort: 53, hostPort: 53, protocol: UDP}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      containers:
        - name: app
          image: pause
          ports: [{containerPort: 53, hostPort: 53, protocol: UDP, hostIP: 192.0.2.1}]
