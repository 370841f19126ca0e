apiVersion: schedcheck/v1
kind: World
name: quota-preemption
description: >
  A plugin that runs first at PreFilter may reject a pod that could otherwise preempt. While its
  victim is terminating, the pod may be retried or start terminating too.
bound: 2
faults: [pool-flush, eviction]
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
config:
  profiles:
    - plugins:
        multiPoint: {enabled: [{name: Quota}]}
        preFilter: {enabled: [{name: Quota}]}
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: victim}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: p, finalizers: [example.com/keep]}
    spec:
      priority: 10
      containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]
changes:
  - {patch: Namespace/default, merge: {metadata: {labels: {quota: closed}}}}
  - {patch: Namespace/default, merge: {metadata: {labels: {quota: tight}}}}
  - terminate: Pod/p
  - {patch: Namespace/default, merge: {metadata: {labels: {quota: broken}}}}
