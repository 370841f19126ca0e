apiVersion: schedcheck/v1
kind: World
name: pinned
description: >
  The node affinity of pod p names one tainted node and one node that does not exist. A pod of lower
  priority runs on a node that p does not name.
bound: 1
faults: []
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
    spec: {taints: [{key: held, effect: NoSchedule}]}
    status: {allocatable: {cpu: 1, pods: 10}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n2, labels: {kubernetes.io/hostname: n2}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: e}
    spec:
      nodeName: n2
      containers: [{name: app, image: pause}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: p, finalizers: [example.com/keep]}
    spec:
      priority: 10
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchFields: [{key: metadata.name, operator: In, values: [n1]}]
              - matchFields: [{key: metadata.name, operator: In, values: [absent]}]
      containers: [{name: app, image: pause}]
changes:
  - {patch: Pod/p, merge: {spec: {tolerations: [{key: held, operator: Exists}]}}}
  - terminate: Pod/p
