apiVersion: schedcheck/v1
kind: World
name: alike
description: >
  Three replicas with anti-affinity for each other are scheduled onto three symmetric nodes, which
  may be cordoned or deleted.
bound: 2
faults: [pool-flush]
objects:
  - kind: Node
    metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
    status: {allocatable: {cpu: 2, pods: 10}}
  - kind: Node
    metadata: {name: n2, labels: {kubernetes.io/hostname: n2}}
    status: {allocatable: {cpu: 2, pods: 10}}
  - kind: Node
    metadata: {name: n3, labels: {kubernetes.io/hostname: n3}}
    status: {allocatable: {cpu: 2, pods: 10}}
  - kind: Pod
    metadata: {name: web-1, labels: {app: web}}
    spec: &web
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}
  - kind: Pod
    metadata: {name: web-2, labels: {app: web}}
    spec: *web
  - kind: Pod
    metadata: {name: web-3, labels: {app: web}}
    spec: *web
changes:
  - {patch: Node/n1, merge: {spec: {unschedulable: true}}}
  - delete: Node/n1
  - {patch: Node/n2, merge: {spec: {unschedulable: true}}}
  - delete: Node/n2
  - {patch: Node/n3, merge: {spec: {unschedulable: true}}}
  - delete: Node/n3
