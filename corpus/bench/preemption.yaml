apiVersion: schedcheck/v1
kind: World
name: preemption
description: >
  A pod waits at Permit, and another preempts it, while calls fail and nodes change.
bound: 1
plugins:
  - apiVersion: schedcheck/v1
    kind: Plugin
    name: Approval
    preEnqueue:
      - {name: held, reject: "pod.metadata.labels['approval'] == 'held'"}
    permit:
      - {name: denied, reject: "pod.metadata.labels['approval'] == 'denied'"}
      - {name: undecided, wait: "pod.metadata.labels['approval'] == 'asked'", seconds: 10}
    events:
      - resource: Pod
        actions: [UpdatePodLabel]
        queue: isSelf(new) && new.metadata.labels['approval'] != old.metadata.labels['approval']
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n2, labels: {kubernetes.io/hostname: n2}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: batch}
    spec:
      nodeName: n2
      priority: 10
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: low, labels: {approval: asked}}
    spec:
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: high}
    spec:
      priority: 10
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
changes:
  - {patch: Pod/low, merge: {metadata: {labels: {approval: granted}}}}
  - {patch: Pod/low, merge: {metadata: {labels: {approval: denied}}}}
  - delete: Pod/batch
  - {patch: Node/n1, merge: {spec: {unschedulable: true}}}
