apiVersion: schedcheck/v1
kind: World
name: fit-extended-resources
description: >
  Each node lacks one resource that the pod needs, which is a device, huge pages or ephemeral
  storage. The pod states all three only as limits.
bound: 1
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1}
    status:
      allocatable:
        pods: "9"
        example.com/gpu: "1"
        hugepages-2Mi: 2Mi
        ephemeral-storage: 1Gi
        memory: 1Gi
  - apiVersion: v1
    kind: Node
    metadata: {name: n2}
    status: {allocatable: {pods: "9", example.com/gpu: "1", ephemeral-storage: 1Gi, memory: 1Gi}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n3}
    status: {allocatable: {pods: "9", example.com/gpu: "1", hugepages-2Mi: 2Mi, memory: 1Gi}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: e}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause, resources: {limits: {example.com/gpu: "1"}}}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      containers:
        - name: app
          image: pause
          resources:
            limits: {example.com/gpu: "1", hugepages-2Mi: 2Mi, ephemeral-storage: 1Gi, memory: 1Gi}
