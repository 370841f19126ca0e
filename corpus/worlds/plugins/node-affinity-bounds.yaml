apiVersion: schedcheck/v1
kind: World
name: node-affinity-bounds
description: >
  The labels of two nodes equal the pod's Gt and Lt bounds, and the label of the third is not a
  number.
bound: 1
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {cores: "4"}}
    status: {allocatable: {pods: "9"}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n2, labels: {cores: "16"}}
    status: {allocatable: {pods: "9"}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n3, labels: {cores: many}}
    status: {allocatable: {pods: "9"}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      containers: [{name: app, image: pause}]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: cores, operator: Gt, values: ["4"]}
                  - {key: cores, operator: Lt, values: ["16"]}
