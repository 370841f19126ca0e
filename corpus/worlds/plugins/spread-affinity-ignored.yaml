apiVersion: schedcheck/v1
kind: World
name: spread-affinity-ignored
description: >
  An empty zone counts towards the skew, although the pod neither selects nor tolerates its node.
bound: 1
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {zone: a, disk: ssd}}
    status: {allocatable: {pods: "9"}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n2, labels: {zone: b}}
    spec: {taints: [{key: team, effect: NoSchedule}]}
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
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: zone
          whenUnsatisfiable: DoNotSchedule
          labelSelector: {matchLabels: {app: web}}
          nodeAffinityPolicy: Ignore
          nodeTaintsPolicy: Ignore
      nodeSelector: {disk: ssd}
