apiVersion: schedcheck/v1
kind: World
name: spread-uncounted-pods
description: >
  The emptier zone has only pods that do not count. One is terminating, one is in another namespace,
  and one is on a node that does not exist.
bound: 1
objects:
  - {apiVersion: v1, kind: Namespace, metadata: {name: other}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {zone: a}}
    status: {allocatable: {pods: "9"}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n2, labels: {zone: b}}
    status: {allocatable: {pods: "2"}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: e, labels: {app: web}}
    spec: {nodeName: n1, containers: [{name: app, image: pause}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: leaving, labels: {app: web}, deletionTimestamp: "2026-01-01T00:00:00Z"}
    spec: {nodeName: n2, containers: [{name: app, image: pause}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: foreign, namespace: other, labels: {app: web}}
    spec: {nodeName: n2, containers: [{name: app, image: pause}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: orphan, labels: {app: web}}
    spec: {nodeName: n3, containers: [{name: app, image: pause}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p, labels: {app: web}}
    spec:
      containers: [{name: app, image: pause}]
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: zone
          whenUnsatisfiable: DoNotSchedule
          labelSelector: {matchLabels: {app: web}}
