apiVersion: schedcheck/v1
kind: World
name: anti-existing-namespace-selector
description: >
  An assigned pod's anti-affinity selects the pod's namespace by its label.
bound: 1
objects:
  - {apiVersion: v1, kind: Namespace, metadata: {name: red, labels: {team: red}}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {zone: a}}
    status: {allocatable: {pods: "9"}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: e}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause}]
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: zone
              labelSelector: {matchLabels: {app: web}}
              namespaceSelector: {matchLabels: {team: red}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p, namespace: red, labels: {app: web}}
    spec: {containers: [{name: app, image: pause}]}
