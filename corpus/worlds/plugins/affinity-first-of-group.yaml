apiVersion: schedcheck/v1
kind: World
name: affinity-first-of-group
description: >
  The pod matches its own affinity term, but so does one assigned pod, whose zone has no free pod
  slot.
bound: 1
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {zone: a}}
    status: {allocatable: {pods: "1"}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n2, labels: {zone: b}}
    status: {allocatable: {pods: "9"}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: e, labels: {app: web}}
    spec: {nodeName: n1, containers: [{name: app, image: pause}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p, labels: {app: web}}
    spec:
      containers: [{name: app, image: pause}]
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: zone, labelSelector: {matchLabels: {app: web}}}
