apiVersion: schedcheck/v1
kind: World
name: selectors
description: >
  Pod p avoids the pods of every namespace but that of one team. Pod q spreads itself among all the
  pods of its namespace, with an empty selector. Each finds a pod on the only node that it may use.
bound: 1
faults: []
objects:
  - {kind: Namespace, metadata: {name: friends, labels: {team: a}}}
  - kind: Node
    metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
    status: {allocatable: {pods: 10}}
  - kind: Node
    metadata: {name: n2, labels: {kubernetes.io/hostname: n2}}
    status: {allocatable: {pods: 0}}
  - kind: Pod
    metadata: {name: e, namespace: friends, labels: {app: x}}
    spec: {nodeName: n1, containers: [{name: app, image: pause}]}
changes:
  - create:
      kind: Pod
      metadata: {name: p}
      spec:
        containers: [{name: app, image: pause}]
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - topologyKey: kubernetes.io/hostname
                labelSelector: {matchLabels: {app: x}}
                namespaceSelector: {matchExpressions: [{key: team, operator: NotIn, values: [a]}]}
  - create:
      kind: Pod
      metadata: {name: q, namespace: friends}
      spec:
        containers: [{name: app, image: pause}]
        topologySpreadConstraints:
          - {topologyKey: kubernetes.io/hostname, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {}}
