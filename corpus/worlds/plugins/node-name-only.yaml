apiVersion: schedcheck/v1
kind: World
name: node-name-only
description: >
  NodeName is the only Filter plugin, so the pod waits only for a first node.
bound: 2
config:
  profiles:
    - schedulerName: default-scheduler
      plugins: {filter: {disabled: [{name: "*"}], enabled: [{name: NodeName}]}}
objects:
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec: {containers: [{name: app, image: pause}]}
