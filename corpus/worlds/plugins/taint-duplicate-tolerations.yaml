apiVersion: schedcheck/v1
kind: World
name: taint-duplicate-tolerations
description: The pod repeats a toleration, so it can gain the one it needs without the list growing.
bound: 1
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1}
    spec: {taints: [{key: team, effect: NoSchedule}]}
    status: {allocatable: {pods: "9"}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      containers: [{name: app, image: pause}]
      tolerations: [{key: spot, operator: Exists}, {key: spot, operator: Exists}]
