apiVersion: schedcheck/v1
kind: World
name: affinity-namespace-selector
description: >
  The namespace of the matching pod lacks the label that the term's namespaceSelector requires.
bound: 1
objects:
  - {apiVersion: v1, kind: Namespace, metadata: {name: red, labels: {team: red}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: plain}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {zone: a}}
    status: {allocatable: {pods: "9"}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: e, namespace: plain, labels: {app: db}}
    spec: {nodeName: n1, containers: [{name: app, image: pause}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      containers: [{name: app, image: pause}]
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: zone
              labelSelector: {matchLabels: {app: db}}
              namespaceSelector: {matchLabels: {team: red}}
