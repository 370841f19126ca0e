apiVersion: schedcheck/v1
kind: World
name: spread-policies
description: >
  The spread constraint of pod p honours taints and needs two zones, but one of the two is tainted
  and does not count. Pod p may preempt, and its victim may already be terminating.
bound: 2
faults: []
objects:
  - kind: Node
    metadata: {name: n1, labels: {zone: a}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - kind: Node
    metadata: {name: n2, labels: {zone: b}}
    spec: {unschedulable: true, taints: [{key: held, effect: NoSchedule}]}
    status: {allocatable: {cpu: 1, pods: 10}}
  - kind: Pod
    metadata: {name: a, labels: {app: x, rev: a}}
    spec:
      nodeName: n1
      priority: 1
      containers: [{name: app, image: pause}]
  - kind: Pod
    metadata: {name: b, labels: {app: x, rev: a}}
    spec:
      nodeName: n2
      priority: 1
      containers: [{name: app, image: pause}]
  - kind: Pod
    metadata: {name: p, labels: {app: x, rev: a}}
    spec:
      priority: 1
      topologySpreadConstraints:
        - maxSkew: 1
          minDomains: 2
          topologyKey: zone
          whenUnsatisfiable: DoNotSchedule
          nodeTaintsPolicy: Honor
          labelSelector: {matchLabels: {app: x}}
          matchLabelKeys: [rev]
      containers: [{name: app, image: pause}]
changes:
  - {patch: Pod/p, merge: {spec: {tolerations: [{key: held, operator: Exists}]}}}
  - {patch: Pod/p, merge: {metadata: {labels: {app: w}}}}
  - {patch: Pod/p, merge: {metadata: {labels: {rev: b}}}}
  - create:
      kind: Pod
      metadata: {name: low, labels: {app: x, rev: a}}
      spec: {nodeName: n1, containers: [{name: app, image: pause}]}
  - terminate: Pod/low
