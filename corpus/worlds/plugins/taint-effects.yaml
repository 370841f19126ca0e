apiVersion: schedcheck/v1
kind: World
name: taint-effects
description: >
  The pod's tolerations differ from one node's taint in the value, and from the other node's taint
  in the effect.
bound: 1
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1}
    spec:
      taints: [{key: team, value: red, effect: NoSchedule}, {key: spot, effect: PreferNoSchedule}]
    status: {allocatable: {pods: "9"}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n2}
    spec: {taints: [{key: drain, effect: NoExecute}]}
    status: {allocatable: {pods: "9"}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      containers: [{name: app, image: pause}]
      tolerations: [{key: team, value: blue}, {key: drain, operator: Exists, effect: NoSchedule}]
