apiVersion: schedcheck/v1
kind: World
name: affinity-namespaces
description: >
  The matching pod is in the pod's own namespace, which the term's list of namespaces leaves out.
bound: 1
objects:
  - {apiVersion: v1, kind: Namespace, metadata: {name: data}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {zone: a}}
    status: {allocatable: {pods: "9"}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: e, labels: {app: db}}
    spec: {nodeName: n1, containers: [{name: app, image: pause}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      containers: [{name: app, image: pause}]
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: zone, labelSelector: {matchLabels: {app: db}}, namespaces: [data]}
