apiVersion: schedcheck/v1
kind: World
name: permit-victim
description: >
  A pod is preempted while it waits at Permit, and would fit on another node.
bound: 1
faults: []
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
    metadata: {name: n2, labels: {kubernetes.io/hostname: n2, pool: spare}}
    status: {allocatable: {cpu: 1, pods: 10}}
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
      nodeSelector: {kubernetes.io/hostname: n1}
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
changes:
  - {patch: Pod/low, merge: {metadata: {labels: {approval: granted}}}}
