apiVersion: schedcheck/v1
kind: World
name: repelled
description: >
  An assigned pod's anti-affinity keeps pod p, which has no terms, out of a zone. A node is added in
  another zone, with or without the not-ready taint.
bound: 2
faults: []
objects:
  - kind: Node
    metadata: {name: n1, labels: {zone: a}}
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
    metadata: {name: p, labels: {app: p}}
    spec:
      containers: [{name: app, image: pause}]
changes:
  - create: {kind: Node, metadata: {name: n2, labels: {zone: b}}, status: {allocatable: {pods: 10}}}
  - create:
      kind: Node
      metadata: {name: n2, labels: {zone: b}}
      spec: {taints: [{key: node.kubernetes.io/not-ready, effect: NoSchedule}]}
      status: {allocatable: {pods: 10}}
  - {patch: Node/n2, merge: {spec: {taints: null}}}
