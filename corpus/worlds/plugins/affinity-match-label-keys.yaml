apiVersion: schedcheck/v1
kind: World
name: affinity-match-label-keys
description: >
  The only pod that the affinity term selects has another revision, which matchLabelKeys rules out.
bound: 1
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {zone: a}}
    status: {allocatable: {pods: "9"}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: e, labels: {app: db, rev: "1"}}
    spec: {nodeName: n1, containers: [{name: app, image: pause}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p, labels: {app: web, rev: "2"}}
    spec:
      containers: [{name: app, image: pause}]
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: zone, labelSelector: {matchLabels: {app: db}}, matchLabelKeys: [rev]}
