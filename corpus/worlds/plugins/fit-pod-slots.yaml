apiVersion: schedcheck/v1
kind: World
name: fit-pod-slots
description: >
  A pod with no requests waits for the node's only pod slot, which a terminating pod still uses.
bound: 1
objects:
  - {apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {pods: "1"}}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: e, deletionTimestamp: "2026-01-01T00:00:00Z"}
    spec: {nodeName: n1, containers: [{name: app, image: pause}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec: {containers: [{name: app, image: pause}]}
