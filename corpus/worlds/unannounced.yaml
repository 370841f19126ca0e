apiVersion: schedcheck/v1
kind: World
name: unannounced
description: >
  A plugin that registers for no event gates or rejects a pod until a label of the namespace
  changes, so only the periodic flush can retry the pod. A second pod never fits.
bound: 2
faults: []
properties: [eventually-scheduled]
plugins:
  - apiVersion: schedcheck/v1
    kind: Plugin
    name: Silent
    functions:
      open(): namespaces.named(pod.metadata.namespace).metadata.labels['open']
    preEnqueue: [{name: shut, reject: "open() == 'gate'"}]
    filter: [{name: shut, reject: "open() == 'no'"}]
    events: []
objects:
  - {kind: Namespace, metadata: {name: default, labels: {open: "no"}}}
  - kind: Node
    metadata: {name: n1}
    status: {allocatable: {cpu: 1, pods: 10}}
  - kind: Pod
    metadata: {name: p}
    spec:
      containers: [{name: app, image: pause}]
  - kind: Pod
    metadata: {name: huge}
    spec:
      containers: [{name: app, image: pause, resources: {requests: {cpu: 2}}}]
changes:
  - {patch: Namespace/default, merge: {metadata: {labels: {open: "yes"}}}}
  - {patch: Namespace/default, merge: {metadata: {labels: {open: gate}}}}
