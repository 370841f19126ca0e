apiVersion: schedcheck/v1
kind: World
name: budget-for-all
description: >
  Pod p can preempt on either of two nodes. The cheaper victim is in a namespace whose
  PodDisruptionBudget has an empty selector, and so covers every pod there.
bound: 0
faults: []
objects:
  - {kind: PodDisruptionBudget, metadata: {name: all, namespace: guarded}, spec: {selector: {}}}
  - kind: Node
    metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - kind: Node
    metadata: {name: n2, labels: {kubernetes.io/hostname: n2}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - kind: Pod
    metadata: {name: low, namespace: guarded, labels: {app: x}}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
  - kind: Pod
    metadata: {name: mid}
    spec:
      nodeName: n2
      priority: 1
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
  - kind: Pod
    metadata: {name: p}
    spec:
      priority: 10
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
changes: []
