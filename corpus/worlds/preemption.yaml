apiVersion: schedcheck/v1
kind: World
name: preemption
description: >
  Pod p can preempt on one node, and a second node is tainted. An eviction may fail, the taint may
  be removed, the first node may be cordoned, and p may be deleted.
bound: 2
faults: [eviction]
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
    metadata: {name: v1}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: v2}
    spec:
      nodeName: n2
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      priority: 10
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
changes:
  - {patch: Node/n2, merge: {spec: {taints: null}}}
  - {patch: Node/n1, merge: {spec: {unschedulable: true}}}
  - delete: Pod/p
