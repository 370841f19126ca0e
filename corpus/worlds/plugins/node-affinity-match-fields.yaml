apiVersion: schedcheck/v1
kind: World
name: node-affinity-match-fields
description: One term names a node that lacks a label, and the other names a node that is absent.
bound: 1
objects:
  - {apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {pods: "9"}}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n2, labels: {disk: ssd}}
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
              - matchFields: [{key: metadata.name, operator: In, values: [n1]}]
                matchExpressions: [{key: disk, operator: In, values: [ssd]}]
              - {matchFields: [{key: metadata.name, operator: In, values: [n3]}]}
