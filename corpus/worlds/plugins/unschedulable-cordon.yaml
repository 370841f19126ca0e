apiVersion: schedcheck/v1
kind: World
name: unschedulable-cordon
description: >
  The only node is cordoned, and the pod tolerates the cordon's key only with another effect.
bound: 1
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1}
    spec: {unschedulable: true}
    status: {allocatable: {pods: "9"}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      containers: [{name: app, image: pause}]
      tolerations: [{key: node.kubernetes.io/unschedulable, operator: Exists, effect: NoExecute}]
