apiVersion: schedcheck/v1
kind: World
name: failing-bind
description: >
  A binding may fail or lose its reply while the pod is relabelled or deleted.
bound: 2
faults: [bind]
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
changes:
  - {patch: Pod/p, merge: {metadata: {labels: {app: new}}}}
  - delete: Pod/p
