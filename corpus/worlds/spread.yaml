apiVersion: schedcheck/v1
kind: World
name: spread
description: >
  The profile's default constraints spread pod p among the pods that a Service selects. One zone
  already has such a pod, and the node of the other is tainted.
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
  - {kind: Service, metadata: {name: s}, spec: {selector: {app: x}}}
  - kind: Node
    metadata: {name: n1, labels: {zone: a, pool: a}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - kind: Node
    metadata: {name: n2, labels: {zone: b, pool: a}}
    spec: {taints: [{key: held, effect: NoSchedule}]}
    status: {allocatable: {cpu: 1, pods: 10}}
  - kind: Pod
    metadata: {name: e, labels: {app: x}}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause}]
  - kind: Pod
    metadata: {name: p, labels: {app: x}}
    spec:
      nodeSelector: {pool: a}
      containers: [{name: app, image: pause}]
