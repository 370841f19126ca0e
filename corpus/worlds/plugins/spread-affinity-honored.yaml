apiVersion: schedcheck/v1
kind: World
name: spread-affinity-honored
description: >
  An empty zone has no free pod slot, and counts towards the skew for as long as the pod's selector
  matches its node.
bound: 1
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {zone: a, disk: ssd}}
    status: {allocatable: {pods: "9"}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n2, labels: {zone: b, disk: ssd}}
    status: {allocatable: {pods: "0"}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: e, labels: {app: web}}
    spec: {nodeName: n1, containers: [{name: app, image: pause}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p, labels: {app: web}}
    spec:
      containers: [{name: app, image: pause}]
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: zone
          whenUnsatisfiable: DoNotSchedule
          labelSelector: {matchLabels: {app: web}}
          nodeAffinityPolicy: Honor
      nodeSelector: {disk: ssd}
