apiVersion: schedcheck/v1
kind: World
name: affinity-all-terms
description: >
  The pod has two affinity terms that one pod must match together, but each assigned pod matches
  only one.
bound: 1
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {zone: a}}
    status: {allocatable: {pods: "9"}}
  - {apiVersion: v1, kind: Node, metadata: {name: n2}, status: {allocatable: {pods: "9"}}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: e, labels: {app: db}}
    spec: {nodeName: n1, containers: [{name: app, image: pause}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: f, labels: {tier: back}}
    spec: {nodeName: n1, containers: [{name: app, image: pause}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      containers: [{name: app, image: pause}]
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: zone, labelSelector: {matchLabels: {app: db}}}
            - topologyKey: zone
              labelSelector: {matchExpressions: [{key: tier, operator: Exists}]}
