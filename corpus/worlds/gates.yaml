apiVersion: schedcheck/v1
kind: World
name: gates
description: >
  Pod p has two scheduling gates, and the only node is tainted. The gates may be removed, and the
  pod may gain a toleration.
bound: 3
faults: [pool-flush]
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
    spec: {taints: [{key: held, effect: NoSchedule}]}
    status: {allocatable: {cpu: 1, pods: 10}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      schedulingGates: [{name: first}, {name: second}]
      containers: [{name: app, image: pause}]
changes:
  - {patch: Pod/p, merge: {spec: {schedulingGates: [{name: second}]}}}
  - {patch: Pod/p, merge: {spec: {schedulingGates: null}}}
  - {patch: Pod/p, merge: {spec: {tolerations: [{key: held, operator: Exists}]}}}
