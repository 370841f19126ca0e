apiVersion: schedcheck/v1
kind: World
name: spread-two-constraints
description: >
  One node violates the zone constraint, and the other violates the rack constraint. A third
  constraint is ScheduleAnyway, so Filter skips it.
bound: 1
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {zone: a, rack: r1}}
    status: {allocatable: {pods: "9"}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n2, labels: {zone: b, rack: r2}}
    status: {allocatable: {pods: "9"}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: e, labels: {app: web}}
    spec: {nodeName: n1, containers: [{name: app, image: pause}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: f, labels: {tier: front}}
    spec: {nodeName: n2, containers: [{name: app, image: pause}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p, labels: {app: web, tier: front}}
    spec:
      containers: [{name: app, image: pause}]
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: zone
          whenUnsatisfiable: DoNotSchedule
          labelSelector: {matchLabels: {app: web}}
        - maxSkew: 1
          topologyKey: rack
          whenUnsatisfiable: DoNotSchedule
          labelSelector: {matchExpressions: [{key: tier, operator: Exists}]}
        - maxSkew: 1
          topologyKey: row
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app: web}}
