apiVersion: schedcheck/v1
kind: World
name: fit-ignored-resources
description: The node's cpu is taken, and it has none of a device that ignoredResources lists.
bound: 1
config:
  profiles:
    - schedulerName: default-scheduler
      pluginConfig: [{name: NodeResourcesFit, args: {ignoredResources: [example.com/gpu]}}]
objects:
  - {apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {pods: "9", cpu: "2"}}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: e}
    spec: {nodeName: n1, containers: [{name: app, image: pause, resources: {requests: {cpu: "1"}}}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      containers: [{name: app, image: pause, resources: {limits: {cpu: "2", example.com/gpu: "1"}}}]
