apiVersion: schedcheck/v1
kind: World
name: spread-node-gone
description: >
  A spread constraint rejects pod p because the second node is tainted and has no matching pod. That
  node may be deleted, lose its taint or get a matching pod, and the matching pod on the first node
  may start terminating.
bound: 1
faults: []
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n2, labels: {kubernetes.io/hostname: n2}}
    spec: {taints: [{key: held, effect: NoSchedule}]}
    status: {allocatable: {cpu: 1, pods: 10}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: e, labels: {app: x}}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: p, labels: {app: x}}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: DoNotSchedule
          labelSelector: {matchLabels: {app: x}}
      containers: [{name: app, image: pause}]
changes:
  - delete: Node/n2
  - {patch: Node/n2, merge: {spec: {taints: null}}}
  - create:
      kind: Pod
      metadata: {name: peer, labels: {app: x}}
      spec: {nodeName: n2, containers: [{name: app, image: pause}]}
  - terminate: Pod/e
