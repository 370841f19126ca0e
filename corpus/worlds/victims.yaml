apiVersion: schedcheck/v1
kind: World
name: victims
description: >
  Pod p can preempt on either of two nodes, and a PodDisruptionBudget covers some of the victims.
  Another pod may take the room, and may start terminating without being preempted.
bound: 2
faults: []
objects:
  - {kind: PodDisruptionBudget, metadata: {name: b}, spec: {selector: {matchLabels: {app: x}}}}
  - kind: Node
    metadata: {name: n1}
    status: {allocatable: {cpu: 2, pods: 10}}
  - kind: Node
    metadata: {name: n2}
    status: {allocatable: {cpu: 2, pods: 10}}
  - kind: Pod
    metadata: {name: low, labels: {app: x}}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
  - kind: Pod
    metadata: {name: high}
    spec:
      nodeName: n1
      priority: 2
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
  - kind: Pod
    metadata: {name: mid, labels: {app: x}}
    spec:
      nodeName: n2
      priority: 1
      containers: [{name: app, image: pause, resources: {requests: {cpu: 2}}}]
  - kind: Pod
    metadata: {name: p}
    spec:
      priority: 10
      containers: [{name: app, image: pause, resources: {requests: {cpu: 2}}}]
changes:
  - create:
      kind: Pod
      metadata: {name: intruder, labels: {app: x}}
      spec:
        nodeName: n2
        priority: 5
        containers: [{name: app, image: pause, resources: {requests: {cpu: 2}}}]
  - terminate: Pod/intruder
