apiVersion: schedcheck/v1
kind: World
name: permit
description: >
  A pod waits at Permit until it is approved, denied, gated or deleted, or until the wait times out.
bound: 2
faults: [permit-timeout]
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
    kind: Pod
    metadata: {name: p, labels: {approval: asked}}
    spec:
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
changes:
  - {patch: Pod/p, merge: {metadata: {labels: {approval: granted}}}}
  - {patch: Pod/p, merge: {metadata: {labels: {approval: denied}}}}
  - {patch: Pod/p, merge: {metadata: {labels: {approval: held}}}}
  - delete: Pod/p
