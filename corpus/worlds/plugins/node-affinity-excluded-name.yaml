apiVersion: schedcheck/v1
kind: World
name: node-affinity-excluded-name
description: >
  One term requires two different node names at once, and the other excludes the only node by name.
bound: 1
objects:
  - {apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {pods: "9"}}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      containers: [{name: app, image: pause}]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchFields:
                  - {key: metadata.name, operator: In, values: [n1]}
                  - {key: metadata.name, operator: In, values: [n2]}
              - {matchFields: [{key: metadata.name, operator: NotIn, values: [n1]}]}
