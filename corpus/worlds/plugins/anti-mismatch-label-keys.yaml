apiVersion: schedcheck/v1
kind: World
name: anti-mismatch-label-keys
description: >
  The pod's anti-affinity matches the pods of other tenants, in every namespace. The zone has one
  pod of another tenant and one of the pod's own tenant.
bound: 1
objects:
  - {apiVersion: v1, kind: Namespace, metadata: {name: other}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {zone: a}}
    status: {allocatable: {pods: "9"}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: own, labels: {tenant: red}}
    spec: {nodeName: n1, containers: [{name: app, image: pause}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: foreign, namespace: other, labels: {tenant: blue}}
    spec: {nodeName: n1, containers: [{name: app, image: pause}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p, labels: {tenant: red}}
    spec:
      containers: [{name: app, image: pause}]
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: zone
              labelSelector: {matchExpressions: [{key: tenant, operator: Exists}]}
              mismatchLabelKeys: [tenant]
              namespaceSelector: {}
