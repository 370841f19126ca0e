apiVersion: schedcheck/v1
kind: World
name: gang
description: >
  Two pods pass Permit only together, and each activates the other. The wait at Permit may time out.
bound: 1
faults: [permit-timeout]
plugins:
  - apiVersion: schedcheck/v1
    kind: Plugin
    name: Gang
    functions:
      member(p): p.metadata.labels['gang'] == pod.metadata.labels['gang']
    permit:
      - {name: incomplete, wait: "!pods.exists(p, member(p))", seconds: 10}
    activate: member(other)
    events: []
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
    status: {allocatable: {cpu: 2, pods: 10}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: a, labels: {gang: g}}
    spec:
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: b, labels: {gang: g}}
    spec:
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
changes: []
