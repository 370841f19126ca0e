apiVersion: schedcheck/v1
kind: World
name: fit-ignored-groups
description: >
  The node lacks two devices that the pod needs, and ignoredResourceGroups covers only one of them.
bound: 1
config:
  profiles:
    - schedulerName: default-scheduler
      pluginConfig: [{name: NodeResourcesFit, args: {ignoredResourceGroups: [example.com]}}]
objects:
  - {apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {pods: "9"}}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      containers:
        - name: app
          image: pause
          resources: {limits: {example.com/gpu: "1", example.org/fpga: "1"}}
