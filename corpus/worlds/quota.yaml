apiVersion: schedcheck/v1
kind: World
name: quota
description: >
  A label of the pod's namespace decides whether a plugin rejects the pod at PreEnqueue, PreFilter
  or Reserve, or returns an error from Filter.
bound: 3
faults: []
plugins:
  - apiVersion: schedcheck/v1
    kind: Plugin
    name: Quota
    functions:
      state(): namespaces.named(pod.metadata.namespace).metadata.labels['quota']
    preEnqueue:
      - {name: frozen, reject: "state() == 'frozen'", code: UnschedulableAndUnresolvable}
    preFilter:
      - {name: closed, reject: "state() == 'closed'", code: UnschedulableAndUnresolvable}
      - {name: tight, reject: "state() == 'tight'"}
    filter:
      - {name: tight, reject: "state() == 'tight'"}
      - {name: broken, reject: "state() == 'broken'", code: Error}
    reserve:
      - {name: slow, reject: "state() == 'slow'", code: Pending}
    events:
      - {resource: Namespace, actions: [Update]}
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
changes:
  - {patch: Namespace/default, merge: {metadata: {labels: {quota: frozen}}}}
  - {patch: Namespace/default, merge: {metadata: {labels: {quota: closed}}}}
  - {patch: Namespace/default, merge: {metadata: {labels: {quota: tight}}}}
  - {patch: Namespace/default, merge: {metadata: {labels: {quota: slow}}}}
  - {patch: Namespace/default, merge: {metadata: {labels: {quota: open}}}}
  - {patch: Namespace/default, merge: {metadata: {labels: {quota: broken}}}}
