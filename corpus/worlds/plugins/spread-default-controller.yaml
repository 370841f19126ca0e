apiVersion: schedcheck/v1
kind: World
name: spread-default-controller
description: >
  The pod's ReplicationController and its Service select on the same label, and the controller's
  value applies.
bound: 1
config:
  profiles:
    - schedulerName: default-scheduler
      pluginConfig:
        - name: PodTopologySpread
          args:
            defaultingType: List
            defaultConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {zone: a}}
    status: {allocatable: {pods: "9"}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n2, labels: {zone: b}}
    status: {allocatable: {pods: "0"}}
  - apiVersion: v1
    kind: Service
    metadata: {name: db}
    spec: {selector: {app: db}, ports: [{port: 80}]}
  - apiVersion: v1
    kind: ReplicationController
    metadata: {name: web}
    spec:
      selector: {app: web}
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: pause}]}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: e, labels: {app: web}}
    spec: {nodeName: n1, containers: [{name: app, image: pause}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: f, labels: {app: web}}
    spec: {nodeName: n1, containers: [{name: app, image: pause}]}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: p
      labels: {app: db}
      ownerReferences:
        - {apiVersion: v1, kind: ReplicationController, name: web, uid: web, controller: true}
    spec: {containers: [{name: app, image: pause}]}
