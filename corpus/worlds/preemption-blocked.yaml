apiVersion: schedcheck/v1
kind: World
name: preemption-blocked
description: >
  Evicting a victim would make room for pod p, but p's anti-affinity also matches a pod of equal
  priority, which may lose its label.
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
    metadata: {name: peer, labels: {app: x}}
    spec:
      nodeName: n1
      priority: 10
      containers: [{name: app, image: pause}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      priority: 10
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: x}}}
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
changes:
  - {patch: Pod/peer, merge: {metadata: {labels: null}}}
  - {patch: Node/n1, merge: {metadata: {labels: {rack: r}}}}
