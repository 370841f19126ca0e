apiVersion: schedcheck/v1
kind: World
name: nominee-avoids
description: >
  A preemptor's anti-affinity matches a pending pod that has no terms of its own.
bound: 0
faults: []
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: victim}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: big}
    spec:
      priority: 10
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: small}}}
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: small, labels: {app: small}}
    spec:
      containers: [{name: app, image: pause}]
changes: []
