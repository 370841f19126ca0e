apiVersion: schedcheck/v1
kind: World
name: anti-existing-pod
description: >
  The pod has no terms, but an assigned pod's anti-affinity keeps it out of the zone.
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
    metadata: {name: e}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause}]
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: zone, labelSelector: {matchLabels: {app: web}}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p, labels: {app: web}}
    spec: {containers: [{name: app, image: pause}]}
