apiVersion: schedcheck/v1
kind: World
name: spread-owned
description: >
  The profile's default constraints spread pod p among the pods of its controller. One zone already
  has such a pod, and the other has no room.
bound: 1
faults: []
config:
  profiles:
    - pluginConfig:
        - name: PodTopologySpread
          args:
            defaultingType: List
            defaultConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]
objects:
  - kind: ReplicationController
    metadata: {name: web}
    spec:
      selector: {app: web}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: app, image: pause}]}
  - kind: Node
    metadata: {name: n1, labels: {zone: a}}
    status: {allocatable: {pods: 10}}
  - kind: Node
    metadata: {name: n2, labels: {zone: b}}
    status: {allocatable: {pods: 0}}
  - kind: Pod
    metadata: {name: e, labels: {app: web}}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause}]
  - kind: Pod
    metadata:
      name: p
      labels: {app: web}
      ownerReferences:
        - {apiVersion: v1, kind: ReplicationController, name: web, uid: web, controller: true}
    spec:
      containers: [{name: app, image: pause}]
