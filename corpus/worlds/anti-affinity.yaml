apiVersion: schedcheck/v1
kind: World
name: anti-affinity
description: >
  Pod p is kept out of one zone by an assigned pod's anti-affinity, and out of the other zone by one
  of its own two anti-affinity terms.
bound: 1
faults: []
objects:
  - kind: Node
    metadata: {name: n1, labels: {zone: a}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - kind: Node
    metadata: {name: n2, labels: {zone: b}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - kind: Pod
    metadata: {name: repels}
    spec:
      nodeName: n1
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: zone, labelSelector: {matchLabels: {app: p}}}
      containers: [{name: app, image: pause}]
  - kind: Pod
    metadata: {name: avoided, labels: {app: x}}
    spec:
      nodeName: n2
      containers: [{name: app, image: pause}]
  - kind: Pod
    metadata: {name: p, labels: {app: p}}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: zone, labelSelector: {matchLabels: {app: x}}}
            - {topologyKey: zone, labelSelector: {matchLabels: {app: w}}}
      containers: [{name: app, image: pause}]
