apiVersion: schedcheck/v1
kind: World
name: shared-port
description: >
  Two pods that were created on the node have the host port that pod p wants. It can preempt only
  one of them.
bound: 1
faults: []
objects:
  - kind: Node
    metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - kind: Pod
    metadata: {name: low}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause, ports: [{containerPort: 80, hostPort: 80}]}]
  - kind: Pod
    metadata: {name: high}
    spec:
      nodeName: n1
      priority: 20
      containers: [{name: app, image: pause, ports: [{containerPort: 80, hostPort: 80}]}]
  - kind: Pod
    metadata: {name: p}
    spec:
      priority: 10
      containers: [{name: app, image: pause, ports: [{containerPort: 80, hostPort: 80}]}]
changes:
  - delete: Pod/high
