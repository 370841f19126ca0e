apiVersion: schedcheck/v1
kind: World
name: nominee-repels
description: >
  The anti-affinity of a pod of low priority matches a preemptor, which may lose its label or be
  deleted.
bound: 1
faults: []
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: victim}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: big, labels: {app: big}}
    spec:
      priority: 10
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: small}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: big}}}
      containers: [{name: app, image: pause}]
changes:
  - {patch: Pod/big, merge: {metadata: {labels: null}}}
  - delete: Pod/big
