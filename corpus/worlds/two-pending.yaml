apiVersion: schedcheck/v1
kind: World
name: two-pending
description: >
  The anti-affinity of one pending pod matches another pending pod, which may lose its label or fail
  to bind.
bound: 1
faults: [bind]
objects:
  - kind: Node
    metadata: {name: n1, labels: {zone: a}}
    status: {allocatable: {pods: 10}}
  - kind: Pod
    metadata: {name: a, labels: {app: x}}
    spec:
      containers: [{name: app, image: pause}]
  - kind: Pod
    metadata: {name: b}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: zone, labelSelector: {matchLabels: {app: x}}}
      containers: [{name: app, image: pause}]
changes:
  - {patch: Pod/a, merge: {metadata: {labels: null}}}
