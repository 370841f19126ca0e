apiVersion: schedcheck/v1
kind: World
name: anti-several-terms
description: >
  A terminating pod on a full node matches one of two anti-affinity terms, which rejects the whole
  zone.
bound: 1
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {zone: a}}
    status: {allocatable: {pods: "1"}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n2, labels: {zone: a}}
    status: {allocatable: {pods: "9"}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: e, labels: {app: db}, deletionTimestamp: "2026-01-01T00:00:00Z"}
    spec: {nodeName: n1, containers: [{name: app, image: pause}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      containers: [{name: app, image: pause}]
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: zone, labelSelector: {matchLabels: {app: db}}}
            - {topologyKey: zone, labelSelector: {matchLabels: {app: web}}}
