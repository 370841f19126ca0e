apiVersion: schedcheck/v1
kind: World
name: two-preemptors
description: >
  A preemptor of higher priority takes the node to which another preemptor was nominated.
bound: 0
faults: []
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n2, labels: {kubernetes.io/hostname: n2}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: v1}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: v2}
    spec:
      nodeName: n2
      priority: 1
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: mid}
    spec:
      priority: 5
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: high}
    spec:
      priority: 10
      nodeSelector: {kubernetes.io/hostname: n1}
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
changes: []
