apiVersion: schedcheck/v1
kind: World
name: nomination-cleared
description: >
  While its victim is terminating, a preemptor may be retried by the periodic flush, or have its
  nomination cleared by another client.
bound: 2
faults: [pool-flush]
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
    metadata: {name: v1, labels: {app: x}}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: v2, labels: {app: x}}
    spec:
      nodeName: n2
      priority: 1
      containers: [{name: app, image: pause}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      priority: 10
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: x}}}
      containers: [{name: app, image: pause}]
changes:
  - {patch: Pod/p, merge: {status: {nominatedNodeName: null}}}
