apiVersion: schedcheck/v1
kind: World
name: node-arrivals
description: >
  Pod p needs a node with free CPU, a label and no taint. Nodes are added that lack one of the
  three, and nodes gain or lose them later.
bound: 3
faults: []
objects:
  - kind: Node
    metadata: {name: n1, labels: {pool: a}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - kind: Pod
    metadata: {name: e}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
  - kind: Pod
    metadata: {name: p}
    spec:
      nodeSelector: {pool: a}
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
changes:
  - delete: Pod/e
  - {patch: Node/n1, merge: {metadata: {labels: {pool: null}}}}
  - {patch: Node/n1, merge: {metadata: {labels: {pool: a}}}}
  - {patch: Node/n1, merge: {metadata: {labels: {rack: r}}}}
  - {patch: Node/n1, merge: {metadata: {labels: {pool: a}}, status: {allocatable: {cpu: 2}}}}
  - create:
      kind: Node
      metadata: {name: n2, labels: {pool: a}}
      spec: {taints: [{key: node.kubernetes.io/not-ready, effect: NoSchedule}]}
      status: {allocatable: {cpu: 1, pods: 10}}
  - create: {kind: Node, metadata: {name: n2}, status: {allocatable: {cpu: 1, pods: 10}}}
  - {patch: Node/n2, merge: {spec: {taints: null}}}
