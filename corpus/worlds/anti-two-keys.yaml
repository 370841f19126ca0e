apiVersion: schedcheck/v1
kind: World
name: anti-two-keys
description: >
  An assigned pod matches both anti-affinity terms of pod p, but the node has the topology key of
  only one of them.
bound: 1
faults: []
objects:
  - kind: Node
    metadata: {name: n1, labels: {zone: a}}
    status: {allocatable: {pods: 10}}
  - kind: Pod
    metadata: {name: avoided, labels: {app: x, tier: db}}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause}]
  - kind: Pod
    metadata: {name: p}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: zone, labelSelector: {matchLabels: {app: x}}}
            - {topologyKey: rack, labelSelector: {matchLabels: {tier: db}}}
      containers: [{name: app, image: pause}]
