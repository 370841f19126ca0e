apiVersion: schedcheck/v1
kind: World
name: affinity
description: >
  Pod p has required affinity for pods with its own label, in the namespaces that it selects. The
  only such pod is on a cordoned node.
bound: 1
faults: []
objects:
  - {kind: Namespace, metadata: {name: default, labels: {team: a}}}
  - {kind: Namespace, metadata: {name: other, labels: {team: a}}}
  - kind: Node
    metadata: {name: n1, labels: {zone: a}}
    spec: {unschedulable: true}
    status: {allocatable: {cpu: 1, pods: 10}}
  - kind: Node
    metadata: {name: n2, labels: {zone: b}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - kind: Pod
    metadata: {name: peer, labels: {app: x}}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause}]
  - kind: Pod
    metadata: {name: p, labels: {app: x}}
    spec:
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: zone
              labelSelector: {matchLabels: {app: x}}
              namespaces: [default]
              namespaceSelector: {matchLabels: {team: a}}
      containers: [{name: app, image: pause}]
