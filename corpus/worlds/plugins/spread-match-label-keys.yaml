apiVersion: schedcheck/v1
kind: World
name: spread-match-label-keys
description: >
  The zones have equal numbers of pods, but not of pods with the pod's own revision.
bound: 1
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {zone: a}}
    status: {allocatable: {pods: "9"}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n2, labels: {zone: b}}
    status: {allocatable: {pods: "1"}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: e, labels: {app: web, rev: "2"}}
    spec: {nodeName: n1, containers: [{name: app, image: pause}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: f, labels: {app: web, rev: "1"}}
    spec: {nodeName: n2, containers: [{name: app, image: pause}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p, labels: {app: web, rev: "2"}}
    spec:
      containers: [{name: app, image: pause}]
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: zone
          whenUnsatisfiable: DoNotSchedule
          labelSelector: {matchLabels: {app: web}}
          matchLabelKeys: [rev]
